/* Decodes ioctl(fd, ACME_TUNE, &tuning). The descriptor and the result stay phost's own work. */
#include "acme.h"

#include <endian.h>
#include <phost/decoder.h>

enum { SIZE = sizeof(struct acme_tuning) };

/* The memory to copy. Every source runs these rules. */
#define TUNING                                                               \
  .kind = PHOST_CAPTURE_BYTES, .address = {PHOST_FROM_ARGUMENT, .value = 2}, \
  .length = {PHOST_FROM_CONSTANT, .value = SIZE}, .cap = SIZE
static const phost_capture_rule rules[] = {{PHOST_AT_ENTRY, TUNING}, {PHOST_AT_EXIT, TUNING}};

static const phost_name flag_list[] = {{ACME_STEREO, ACME_STEREO, "ACME_STEREO", 5},
                                       {ACME_LOCKED, ACME_LOCKED, "ACME_LOCKED", 5}};
static const phost_names flag_names = {.names = flag_list, .count = 2};

/* A recording can come from a machine of the other byte order. */
static uint32_t u32_at(const phost_call* call, const phost_capture* copy, size_t offset) {
  const uint32_t value = *(const uint32_t*)((const char*)(copy + 1) + offset);
  return call->abi->big_endian ? be32toh(value) : le32toh(value);
}

static void print_tuning(const phost_call* call, uint32_t when, phost_emitter* out) {
  const phost_capture* copy = call->captured(call, when, PHOST_CAPTURE_BYTES, call->arguments[2]);
  if (copy == NULL || copy->length < SIZE) {
    out->number(out, call->arguments[2], PHOST_UNREADABLE);
    return;
  }
  out->begin(out, PHOST_STRUCT, NULL);
  out->key(out, "kilohertz", 0);
  out->number(out, u32_at(call, copy, offsetof(struct acme_tuning, kilohertz)), PHOST_UNSIGNED);
  out->key(out, "flags", 0);
  out->flags(out, u32_at(call, copy, offsetof(struct acme_tuning, flags)), &flag_names);
  out->end(out);
}

static void print(const phost_decoder* self, const phost_call* call, uint32_t index,
                  phost_emitter* out) {
  (void)self;
  if (index == 1) {
    out->word(out, "ACME_TUNE", 0);
  } else if (call->captured(call, PHOST_AT_EXIT, PHOST_CAPTURE_BYTES, call->arguments[2])) {
    out->begin(out, PHOST_CHANGE, NULL);
    print_tuning(call, PHOST_AT_ENTRY, out);
    print_tuning(call, PHOST_AT_EXIT, out);
    out->end(out);
  } else {
    print_tuning(call, PHOST_AT_ENTRY, out);
  }
}

static const phost_decoder tune = {
    .size = sizeof tune,
    .syscall = "ioctl",
    .selectors = {{.argument = 1, .mask = 0xffffffff, .value = ACME_TUNE}},
    .names = {NULL, "cmd", "arg"},
    .rules = rules,
    .rule_count = 2,
    .print = print};

static phost_status open_set(const phost_host* host, const phost_decoder_options* options,
                             phost_decoder_set* out, phost_error* error) {
  static const phost_decoder* const all[] = {&tune};
  (void)host, (void)options, (void)error;
  *out = (phost_decoder_set){.decoders = all, .count = 1};
  return PHOST_OK;
}

static const phost_decoders table = {.size = sizeof table, .open = open_set};
static const phost_interface provides[] = {{PHOST_DECODERS_ID, "acme", &table}, {0}};
const phost_plugin phost_plugin_v1 = {.size = sizeof(phost_plugin),
                                      .oldest_host = 1,
                                      .name = "acme",
                                      .version = "1.0",
                                      .provides = provides};
