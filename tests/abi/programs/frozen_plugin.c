/* A plugin as version 1 built it. With -DLATER its structs have the tail of a later version. */
#include <stdio.h>

#include "../v1/decoder.h"
#include "../v1/export.h"
#include "../v1/unwinder.h"

#ifdef LATER
enum { TAIL = 32 };
#else
enum { TAIL = 0 };
#endif
#define GROWN(type)    \
  struct {             \
    type known;        \
    uint8_t later[32]; \
  }

static void print(const phost_decoder* self, const phost_call* call, uint32_t index,
                  phost_emitter* out) {
  const phost_capture* path =
      call->captured(call, PHOST_AT_ENTRY, PHOST_CAPTURE_STRING, call->arguments[index]);
  out->begin(out, PHOST_STRUCT, NULL);
  out->key(out, self->context, 0);
  if (path != NULL) {
    out->bytes(out, path + 1, path->length, PHOST_PATH);
  } else {
    out->number(out, call->arguments[index], PHOST_UNREADABLE);
  }
  out->key(out, "word_size", 0);
  out->number(out, call->abi->word_size, PHOST_UNSIGNED);
  out->end(out);
}

static const phost_capture_rule rule = {.when = PHOST_AT_ENTRY,
                                        .kind = PHOST_CAPTURE_STRING,
                                        .address = {PHOST_FROM_ARGUMENT},
                                        .cap = 64};
static const GROWN(phost_decoder) decoder = {{.size = sizeof(phost_decoder) + TAIL,
                                              .syscall = "chdir",
                                              .names = {"place"},
                                              .rule_count = 1,
                                              .rules = &rule,
                                              .print = print,
                                              .context = "frozen"},
                                             {1}};

static phost_status open_decoders(const phost_host* host, const phost_decoder_options* options,
                                  phost_decoder_set* out, phost_error* error) {
  static const phost_decoder* const all[] = {&decoder.known};
  if (host->size < sizeof *host || options->size < sizeof *options) {
    error->add_cause(error, "the host's structs have shrunk");
    return PHOST_FAILED;
  }
  *out = (phost_decoder_set){all, 1};
  return PHOST_OK;
}

static phost_status open_export(const phost_host* host, phost_export_output* output,
                                void** instance, phost_error* error) {
  *instance = output;
  return PHOST_OK;
}

static phost_status add(void* instance, const phost_export_event* const* events, uint64_t count,
                        phost_error* error) {
  phost_export_output* output = instance;
  for (uint64_t i = 0; i < count; ++i) {
    if (events[i]->kind == PHOST_EXPORT_SYSCALL) {
      char line[64];
      snprintf(line, sizeof line, "%-10.10s%-10.10s\n", events[i]->thread->comm,
               events[i]->stack->site->frames[0].function);
      output->write(output, line, 21);
    }
  }
  return PHOST_OK;
}

static phost_status finish(void* instance, phost_error* error) { return PHOST_OK; }
static void close_nothing(void* instance) {}

static phost_status open_unwinder(const phost_host* host, void** instance, phost_error* error) {
  return PHOST_OK;
}

/* Gives the one frame of the program counter. */
static void unwind(void* instance, phost_unwind_job* job) {
  const uint64_t pc = job->sample->registers->pc;
  for (uint32_t i = 0; i < job->space->mapping_count; ++i) {
    const phost_mapping* mapping = &job->space->mappings[i];
    if (mapping->start <= pc && pc < mapping->end) {
      job->frames[job->count++] =
          (phost_frame){pc, pc - mapping->start + mapping->offset, mapping->object};
    }
  }
  job->end = PHOST_STACK_COMPLETE;
}

static const GROWN(phost_decoders) decoders = {
    {.size = sizeof(phost_decoders) + TAIL, .open = open_decoders}, {1}};
static const GROWN(phost_export) export_table = {
    {sizeof(phost_export) + TAIL, 0, "txt", open_export, add, finish, close_nothing}, {1}};
static const GROWN(phost_unwinder) unwinder = {{sizeof(phost_unwinder) + TAIL,
                                                0,
                                                {PHOST_NEED_REGISTERS},
                                                open_unwinder,
                                                unwind,
                                                close_nothing},
                                               {1}};

static const phost_interface provides[] = {{PHOST_DECODERS_ID, "frozen", &decoders},
                                           {PHOST_EXPORT_ID, "frozen", &export_table},
                                           {PHOST_UNWINDER_ID, "frozen", &unwinder},
#ifdef LATER
                                           {"phost.decoders/2", "frozen", &decoders},
#endif
                                           {0}};

const phost_plugin phost_plugin_v1 = {sizeof(phost_plugin), 1, "frozen", "1", NULL, provides};
