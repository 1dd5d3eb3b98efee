/* The frozen ABI on 64-bit machines. Only append to this file, under #if PHOST_HOST_VERSION >= N:
 * it is compiled against the copy in ../v1 too, so a line cannot be changed to suit a header. */
#include <phost/arch.h>
#include <phost/base.h>
#include <phost/capture.h>
#include <phost/decoder.h>
#include <phost/emitter.h>
#include <phost/error.h>
#include <phost/export.h>
#include <phost/object.h>
#include <phost/plugin.h>
#include <phost/registers.h>
#include <phost/stack.h>
#include <phost/unwinder.h>

#define CONSTANT(name, value) _Static_assert((name) == (value), #name)
#define ID(name, text) _Static_assert(__builtin_strcmp(name, text) == 0, #name)
#define FIXED(type, bytes) _Static_assert(sizeof(type) == (bytes), #type)
#define GROWS(type, bytes) _Static_assert(sizeof(type) >= (bytes), #type)
#define HAS_TYPE(value, ...) __builtin_types_compatible_p(__typeof__(value), __VA_ARGS__)
#define MEMBER(type, member, offset, ...)                                                         \
  _Static_assert(offsetof(type, member) == (offset) && HAS_TYPE(((type*)0)->member, __VA_ARGS__), \
                 #type "." #member)

_Static_assert(HAS_TYPE((phost_status)0, int32_t), "phost_status");
_Static_assert(HAS_TYPE(&phost_plugin_v1, const phost_plugin*), "phost_plugin_v1");

/* base.h */
FIXED(phost_bytes, 16);
MEMBER(phost_bytes, data, 0, const uint8_t*);
MEMBER(phost_bytes, size, 8, uint64_t);

/* error.h */
CONSTANT(PHOST_OK, 0);
CONSTANT(PHOST_UNSUPPORTED, 1);
CONSTANT(PHOST_NOT_PERMITTED, 2);
CONSTANT(PHOST_BAD_INPUT, 3);
CONSTANT(PHOST_FAILED, 4);
GROWS(phost_error, 24);
MEMBER(phost_error, size, 0, uint32_t);
MEMBER(phost_error, reserved, 4, uint32_t);
MEMBER(phost_error, add_cause, 8, void (*)(struct phost_error*, const char*));
MEMBER(phost_error, set_remedy, 16, void (*)(struct phost_error*, const char*));

/* plugin.h */
FIXED(phost_interface, 24);
MEMBER(phost_interface, id, 0, const char*);
MEMBER(phost_interface, name, 8, const char*);
MEMBER(phost_interface, table, 16, const void*);
GROWS(phost_host, 40);
MEMBER(phost_host, size, 0, uint32_t);
MEMBER(phost_host, version, 4, uint32_t);
MEMBER(phost_host, find, 8,
       phost_status (*)(const struct phost_host*, const char*, const char*, const void**,
                        phost_error*));
MEMBER(phost_host, enumerate, 16,
       const phost_interface* (*)(const struct phost_host*, const char*, uint32_t));
MEMBER(phost_host, setting, 24, const char* (*)(const struct phost_host*, const char*));
MEMBER(phost_host, note, 32, void (*)(const struct phost_host*, const char*));
GROWS(phost_plugin, 48);
MEMBER(phost_plugin, size, 0, uint32_t);
MEMBER(phost_plugin, oldest_host, 4, uint32_t);
MEMBER(phost_plugin, name, 8, const char*);
MEMBER(phost_plugin, version, 16, const char*);
MEMBER(phost_plugin, summary, 24, const char*);
MEMBER(phost_plugin, provides, 32, const phost_interface*);
MEMBER(phost_plugin, needs, 40, const char* const*);

/* registers.h */
CONSTANT(PHOST_MAX_REGISTERS, 32);
CONSTANT(PHOST_REGISTERS_PERF, 1);
CONSTANT(PHOST_REGISTERS_PT_REGS, 2);
CONSTANT(PHOST_REGISTERS_PRSTATUS, 3);
FIXED(phost_registers, 272);
MEMBER(phost_registers, pc, 0, uint64_t);
MEMBER(phost_registers, valid, 8, uint64_t);
MEMBER(phost_registers, value, 16, uint64_t[32]);

/* arch.h */
FIXED(phost_field_layout, 16);
MEMBER(phost_field_layout, name, 0, const char*);
MEMBER(phost_field_layout, offset, 8, uint32_t);
MEMBER(phost_field_layout, size, 12, uint32_t);
FIXED(phost_type_layout, 24);
MEMBER(phost_type_layout, name, 0, const char*);
MEMBER(phost_type_layout, fields, 8, const phost_field_layout*);
MEMBER(phost_type_layout, field_count, 16, uint32_t);
MEMBER(phost_type_layout, size, 20, uint32_t);
FIXED(phost_constant, 16);
MEMBER(phost_constant, name, 0, const char*);
MEMBER(phost_constant, value, 8, uint64_t);
GROWS(phost_uapi, 40);
MEMBER(phost_uapi, size, 0, uint32_t);
MEMBER(phost_uapi, syscall_count, 4, uint32_t);
MEMBER(phost_uapi, syscall_names, 8, const char* const*);
MEMBER(phost_uapi, layouts, 16, const phost_type_layout*);
MEMBER(phost_uapi, constants, 24, const phost_constant*);
MEMBER(phost_uapi, layout_count, 32, uint32_t);
MEMBER(phost_uapi, constant_count, 36, uint32_t);
GROWS(phost_abi, 96);
MEMBER(phost_abi, size, 0, uint32_t);
MEMBER(phost_abi, audit_arch, 4, uint32_t);
MEMBER(phost_abi, name, 8, const char*);
MEMBER(phost_abi, machines, 16, const char* const*);
MEMBER(phost_abi, compat, 24, const struct phost_abi*);
MEMBER(phost_abi, elf_machine, 32, uint16_t);
MEMBER(phost_abi, word_size, 34, uint8_t);
MEMBER(phost_abi, big_endian, 35, uint8_t);
MEMBER(phost_abi, stack_pointer, 36, uint32_t);
MEMBER(phost_abi, uapi, 40, const phost_uapi*);
MEMBER(phost_abi, pt_regs, 48, const struct phost_pt_regs_layout*);
MEMBER(phost_abi, frames, 56, const struct phost_frame_model*);
MEMBER(phost_abi, unwinders, 64, const char* const*);
MEMBER(phost_abi, perf_register_mask, 72, uint64_t);
MEMBER(phost_abi, read_registers, 80,
       int32_t (*)(uint32_t, phost_bytes, uint64_t, phost_registers*));
MEMBER(phost_abi, read_plt_stub, 88, uint32_t (*)(phost_bytes, uint64_t, uint64_t, uint64_t*));

/* capture.h */
CONSTANT(PHOST_MAX_CAPTURE, 32768);
CONSTANT(PHOST_MAX_CAPTURE_TOTAL, 65536);
CONSTANT(PHOST_MAX_CAPTURE_RULES, 16);
CONSTANT(PHOST_MAX_SELECTORS, 2);
CONSTANT(PHOST_AT_ENTRY, 1);
CONSTANT(PHOST_AT_EXIT, 2);
CONSTANT(PHOST_AT_ANY_EXIT, 3);
CONSTANT(PHOST_CAPTURE_BYTES, 1);
CONSTANT(PHOST_CAPTURE_STRING, 2);
CONSTANT(PHOST_CAPTURE_POINTERS, 3);
CONSTANT(PHOST_CAPTURE_DESCRIPTOR, 4);
CONSTANT(PHOST_CAPTURE_SOCKET, 5);
CONSTANT(PHOST_FROM_CONSTANT, 0);
CONSTANT(PHOST_FROM_ARGUMENT, 1);
CONSTANT(PHOST_FROM_RESULT, 2);
CONSTANT(PHOST_FROM_FIELD, 3);
CONSTANT(PHOST_CAPTURE_CUT, 1);
FIXED(phost_operand, 4);
MEMBER(phost_operand, from, 0, uint8_t);
MEMBER(phost_operand, width, 1, uint8_t);
MEMBER(phost_operand, value, 2, uint16_t);
FIXED(phost_capture_rule, 24);
MEMBER(phost_capture_rule, when, 0, uint8_t);
MEMBER(phost_capture_rule, kind, 1, uint8_t);
MEMBER(phost_capture_rule, parent, 2, uint8_t);
MEMBER(phost_capture_rule, reserved, 3, uint8_t);
MEMBER(phost_capture_rule, address, 4, phost_operand);
MEMBER(phost_capture_rule, length, 8, phost_operand);
MEMBER(phost_capture_rule, scale, 12, uint16_t);
MEMBER(phost_capture_rule, extra, 14, uint16_t);
MEMBER(phost_capture_rule, stride, 16, uint16_t);
MEMBER(phost_capture_rule, max_elements, 18, uint16_t);
MEMBER(phost_capture_rule, cap, 20, uint32_t);
FIXED(phost_capture, 16);
MEMBER(phost_capture, address, 0, uint64_t);
MEMBER(phost_capture, length, 8, uint32_t);
MEMBER(phost_capture, when, 12, uint8_t);
MEMBER(phost_capture, kind, 13, uint8_t);
MEMBER(phost_capture, flags, 14, uint8_t);
MEMBER(phost_capture, rule, 15, uint8_t);
FIXED(phost_socket, 64);
MEMBER(phost_socket, inode, 0, uint64_t);
MEMBER(phost_socket, peer_inode, 8, uint64_t);
MEMBER(phost_socket, local_address, 16, uint8_t[16]);
MEMBER(phost_socket, remote_address, 32, uint8_t[16]);
MEMBER(phost_socket, local_port, 48, uint16_t);
MEMBER(phost_socket, remote_port, 50, uint16_t);
MEMBER(phost_socket, family, 52, uint16_t);
MEMBER(phost_socket, type, 54, uint16_t);
MEMBER(phost_socket, protocol, 56, uint32_t);
MEMBER(phost_socket, reserved, 60, uint32_t);
FIXED(phost_selector, 24);
MEMBER(phost_selector, mask, 0, uint64_t);
MEMBER(phost_selector, value, 8, uint64_t);
MEMBER(phost_selector, argument, 16, uint32_t);
MEMBER(phost_selector, reserved, 20, uint32_t);

/* emitter.h */
CONSTANT(PHOST_SIGNED, 0);
CONSTANT(PHOST_UNSIGNED, 1);
CONSTANT(PHOST_HEX, 2);
CONSTANT(PHOST_OCTAL, 3);
CONSTANT(PHOST_POINTER, 4);
CONSTANT(PHOST_UNREADABLE, 5);
CONSTANT(PHOST_DESCRIPTOR, 6);
CONSTANT(PHOST_TIME, 7);
CONSTANT(PHOST_STRING, 0);
CONSTANT(PHOST_PATH, 1);
CONSTANT(PHOST_BUFFER, 2);
CONSTANT(PHOST_BINARY, 3);
CONSTANT(PHOST_ABSTRACT, 4);
CONSTANT(PHOST_CUT, 256);
CONSTANT(PHOST_STRUCT, 0);
CONSTANT(PHOST_ARRAY, 1);
CONSTANT(PHOST_SET, 2);
CONSTANT(PHOST_COMPLEMENT, 3);
CONSTANT(PHOST_OR, 4);
CONSTANT(PHOST_MACRO, 5);
CONSTANT(PHOST_CHANGE, 6);
CONSTANT(PHOST_REFERENCE, 7);
CONSTANT(PHOST_EMITS_C, 1);
FIXED(phost_name, 32);
MEMBER(phost_name, value, 0, uint64_t);
MEMBER(phost_name, mask, 8, uint64_t);
MEMBER(phost_name, text, 16, const char*);
MEMBER(phost_name, prefix, 24, uint32_t);
MEMBER(phost_name, reserved, 28, uint32_t);
FIXED(phost_names, 24);
MEMBER(phost_names, names, 0, const phost_name*);
MEMBER(phost_names, unknown, 8, const char*);
MEMBER(phost_names, count, 16, uint64_t);
GROWS(phost_emitter, 88);
MEMBER(phost_emitter, size, 0, uint32_t);
MEMBER(phost_emitter, traits, 4, uint32_t);
MEMBER(phost_emitter, key, 8, void (*)(phost_emitter*, const char*, uint32_t));
MEMBER(phost_emitter, number, 16, void (*)(phost_emitter*, uint64_t, uint32_t));
MEMBER(phost_emitter, bytes, 24, void (*)(phost_emitter*, const void*, uint64_t, uint32_t));
MEMBER(phost_emitter, enumeration, 32, void (*)(phost_emitter*, uint64_t, const phost_names*));
MEMBER(phost_emitter, flags, 40, void (*)(phost_emitter*, uint64_t, const phost_names*));
MEMBER(phost_emitter, word, 48, void (*)(phost_emitter*, const char*, uint32_t));
MEMBER(phost_emitter, begin, 56, void (*)(phost_emitter*, uint32_t, const char*));
MEMBER(phost_emitter, end, 64, void (*)(phost_emitter*));
MEMBER(phost_emitter, truncated, 72, void (*)(phost_emitter*));
MEMBER(phost_emitter, remark, 80, void (*)(phost_emitter*, const char*));

/* decoder.h */
CONSTANT(PHOST_MAX_ARGUMENTS, 6);
CONSTANT(PHOST_RESULT, 6);
ID(PHOST_DECODERS_ID, "phost.decoders/1");
CONSTANT(PHOST_CALL_RETURNED, 1);
CONSTANT(PHOST_CALL_FAILED, 2);
CONSTANT(PHOST_CLASS_FILE, 1);
CONSTANT(PHOST_CLASS_DESC, 2);
CONSTANT(PHOST_CLASS_NETWORK, 4);
CONSTANT(PHOST_CLASS_PROCESS, 8);
CONSTANT(PHOST_CLASS_MEMORY, 16);
CONSTANT(PHOST_CLASS_SIGNAL, 32);
CONSTANT(PHOST_CLASS_IPC, 64);
CONSTANT(PHOST_NEVER_RETURNS, 65536);
GROWS(phost_call, 80);
MEMBER(phost_call, size, 0, uint32_t);
MEMBER(phost_call, flags, 4, uint32_t);
MEMBER(phost_call, abi, 8, const phost_abi*);
MEMBER(phost_call, arguments, 16, uint64_t[6]);
MEMBER(phost_call, result, 64, int64_t);
MEMBER(phost_call, captured, 72,
       const phost_capture* (*)(const phost_call*, uint32_t, uint32_t, uint64_t));
GROWS(phost_decoder, 152);
MEMBER(phost_decoder, size, 0, uint32_t);
MEMBER(phost_decoder, traits, 4, uint32_t);
MEMBER(phost_decoder, syscall, 8, const char*);
MEMBER(phost_decoder, selectors, 16, phost_selector[2]);
MEMBER(phost_decoder, names, 64, const char* [6]);
MEMBER(phost_decoder, prints_result, 112, uint32_t);
MEMBER(phost_decoder, rule_count, 116, uint32_t);
MEMBER(phost_decoder, rules, 120, const phost_capture_rule*);
MEMBER(phost_decoder, print, 128,
       void (*)(const phost_decoder*, const phost_call*, uint32_t, phost_emitter*));
MEMBER(phost_decoder, context, 136, const void*);
MEMBER(phost_decoder, operation, 144, const char*);
GROWS(phost_decoder_options, 24);
MEMBER(phost_decoder_options, size, 0, uint32_t);
MEMBER(phost_decoder_options, string_limit, 4, uint32_t);
MEMBER(phost_decoder_options, unabbreviated, 8, uint32_t);
MEMBER(phost_decoder_options, reserved, 12, uint32_t);
MEMBER(phost_decoder_options, abi, 16, const phost_abi*);
FIXED(phost_decoder_set, 24);
MEMBER(phost_decoder_set, decoders, 0, const phost_decoder* const*);
MEMBER(phost_decoder_set, count, 8, uint64_t);
MEMBER(phost_decoder_set, instance, 16, void*);
GROWS(phost_decoders, 24);
MEMBER(phost_decoders, size, 0, uint32_t);
MEMBER(phost_decoders, reserved, 4, uint32_t);
MEMBER(phost_decoders, open, 8,
       phost_status (*)(const phost_host*, const phost_decoder_options*, phost_decoder_set*,
                        phost_error*));
MEMBER(phost_decoders, close, 16, void (*)(void*));

/* object.h */
CONSTANT(PHOST_OBJECT_FILE, 1);
CONSTANT(PHOST_OBJECT_VDSO, 2);
CONSTANT(PHOST_OBJECT_ANONYMOUS, 3);
CONSTANT(PHOST_OBJECT_KERNEL, 4);
CONSTANT(PHOST_OBJECT_SPECIAL, 5);
CONSTANT(PHOST_OBJECT_LIVE, 1);
FIXED(phost_build_id, 24);
MEMBER(phost_build_id, length, 0, uint8_t);
MEMBER(phost_build_id, bytes, 1, uint8_t[23]);
GROWS(phost_object, 104);
MEMBER(phost_object, size, 0, uint32_t);
MEMBER(phost_object, index, 4, uint32_t);
MEMBER(phost_object, kind, 8, uint32_t);
MEMBER(phost_object, flags, 12, uint32_t);
MEMBER(phost_object, path, 16, const char*);
MEMBER(phost_object, build_id, 24, phost_build_id);
MEMBER(phost_object, fd, 48, int32_t);
MEMBER(phost_object, root_fd, 52, int32_t);
MEMBER(phost_object, pid, 56, int32_t);
MEMBER(phost_object, namespace_pid, 60, int32_t);
MEMBER(phost_object, jitdump, 64, const struct phost_object*);
MEMBER(phost_object, load_address, 72, uint64_t);
MEMBER(phost_object, uid, 80, uint32_t);
MEMBER(phost_object, reserved, 84, uint32_t);
MEMBER(phost_object, modified_ns, 88, int64_t);
MEMBER(phost_object, fingerprint, 96, uint64_t);
FIXED(phost_mapping, 32);
MEMBER(phost_mapping, start, 0, uint64_t);
MEMBER(phost_mapping, end, 8, uint64_t);
MEMBER(phost_mapping, offset, 16, uint64_t);
MEMBER(phost_mapping, object, 24, const phost_object*);
GROWS(phost_address_space, 24);
MEMBER(phost_address_space, size, 0, uint32_t);
MEMBER(phost_address_space, mapping_count, 4, uint32_t);
MEMBER(phost_address_space, mappings, 8, const phost_mapping*);
MEMBER(phost_address_space, generation, 16, uint64_t);

/* stack.h */
CONSTANT(PHOST_NEED_REGISTERS, 1);
CONSTANT(PHOST_NEED_MEMORY, 2);
CONSTANT(PHOST_NEED_USER_CHAIN, 4);
CONSTANT(PHOST_NEED_BRANCH_CALLS, 8);
CONSTANT(PHOST_NEED_KERNEL_CHAIN, 16);
CONSTANT(PHOST_STACK_NONE, 0);
CONSTANT(PHOST_STACK_COMPLETE, 1);
CONSTANT(PHOST_STACK_MAX_FRAMES, 2);
CONSTANT(PHOST_STACK_COPY_TOO_SHORT, 3);
CONSTANT(PHOST_STACK_NO_MAPPING, 4);
CONSTANT(PHOST_STACK_NO_OBJECT, 5);
CONSTANT(PHOST_STACK_NO_UNWIND_INFO, 6);
CONSTANT(PHOST_STACK_BAD_FRAME, 7);
CONSTANT(PHOST_STACK_NO_REGISTERS, 8);
CONSTANT(PHOST_STACK_BRANCHES_FULL, 9);
CONSTANT(PHOST_STACK_UNVERIFIED, 10);
CONSTANT(PHOST_FRAME_RETURN, 1);
CONSTANT(PHOST_FRAME_GUESSED, 2);
CONSTANT(PHOST_FRAME_KERNEL, 4);
FIXED(phost_stack_request, 8);
MEMBER(phost_stack_request, needs, 0, uint32_t);
MEMBER(phost_stack_request, memory_limit, 4, uint32_t);
FIXED(phost_memory, 24);
MEMBER(phost_memory, address, 0, uint64_t);
MEMBER(phost_memory, bytes, 8, phost_bytes);
FIXED(phost_branch, 24);
MEMBER(phost_branch, from, 0, uint64_t);
MEMBER(phost_branch, to, 8, uint64_t);
MEMBER(phost_branch, flags, 16, uint64_t);
FIXED(phost_frame, 32);
MEMBER(phost_frame, address, 0, uint64_t);
MEMBER(phost_frame, offset, 8, uint64_t);
MEMBER(phost_frame, object, 16, const phost_object*);
MEMBER(phost_frame, flags, 24, uint32_t);
MEMBER(phost_frame, reserved, 28, uint32_t);
GROWS(phost_stack_sample, 104);
MEMBER(phost_stack_sample, size, 0, uint32_t);
MEMBER(phost_stack_sample, user_chain_end, 4, uint32_t);
MEMBER(phost_stack_sample, registers, 8, const phost_registers*);
MEMBER(phost_stack_sample, memory, 16, const phost_memory*);
MEMBER(phost_stack_sample, kernel_chain, 24, const uint64_t*);
MEMBER(phost_stack_sample, user_chain, 32, const uint64_t*);
MEMBER(phost_stack_sample, user_chain_flags, 40, const uint8_t*);
MEMBER(phost_stack_sample, branches, 48, const phost_branch*);
MEMBER(phost_stack_sample, memory_count, 56, uint32_t);
MEMBER(phost_stack_sample, kernel_chain_count, 60, uint32_t);
MEMBER(phost_stack_sample, user_chain_count, 64, uint32_t);
MEMBER(phost_stack_sample, branch_count, 68, uint32_t);
MEMBER(phost_stack_sample, branch_index, 72, int64_t);
MEMBER(phost_stack_sample, replaced_returns, 80, const uint64_t*);
MEMBER(phost_stack_sample, replaced_return_count, 88, uint32_t);
MEMBER(phost_stack_sample, branch_capacity, 92, uint32_t);
MEMBER(phost_stack_sample, abi, 96, const struct phost_abi*);

/* unwinder.h */
ID(PHOST_UNWINDER_ID, "phost.unwinder/1");
CONSTANT(PHOST_JOB_PROBE, 1);
GROWS(phost_unwind_job, 56);
MEMBER(phost_unwind_job, size, 0, uint32_t);
MEMBER(phost_unwind_job, tid, 4, int32_t);
MEMBER(phost_unwind_job, abi, 8, const phost_abi*);
MEMBER(phost_unwind_job, space, 16, const phost_address_space*);
MEMBER(phost_unwind_job, sample, 24, const phost_stack_sample*);
MEMBER(phost_unwind_job, frames, 32, phost_frame*);
MEMBER(phost_unwind_job, capacity, 40, uint32_t);
MEMBER(phost_unwind_job, count, 44, uint32_t);
MEMBER(phost_unwind_job, end, 48, uint32_t);
MEMBER(phost_unwind_job, flags, 52, uint32_t);
GROWS(phost_unwinder, 40);
MEMBER(phost_unwinder, size, 0, uint32_t);
MEMBER(phost_unwinder, reserved, 4, uint32_t);
MEMBER(phost_unwinder, request, 8, phost_stack_request);
MEMBER(phost_unwinder, open, 16, phost_status (*)(const phost_host*, void**, phost_error*));
MEMBER(phost_unwinder, unwind, 24, void (*)(void*, phost_unwind_job*));
MEMBER(phost_unwinder, close, 32, void (*)(void*));

/* export.h */
ID(PHOST_EXPORT_ID, "phost.export/1");
CONSTANT(PHOST_UNIT_COUNT, 0);
CONSTANT(PHOST_UNIT_NANOSECONDS, 1);
CONSTANT(PHOST_SITE_KERNEL, 1);
CONSTANT(PHOST_EXPORT_SAMPLE, 1);
CONSTANT(PHOST_EXPORT_SYSCALL, 2);
CONSTANT(PHOST_EXPORT_WAIT, 3);
CONSTANT(PHOST_EXPORT_LOST, 4);
CONSTANT(PHOST_EXPORT_BASELINE, 5);
CONSTANT(PHOST_EXPORT_COMPARISON, 1);
CONSTANT(PHOST_EXPORT_NEEDS_LINES, 1);
CONSTANT(PHOST_EXPORT_NEEDS_DETAILS, 2);
GROWS(phost_export_type, 24);
MEMBER(phost_export_type, size, 0, uint32_t);
MEMBER(phost_export_type, id, 4, uint32_t);
MEMBER(phost_export_type, name, 8, const char*);
MEMBER(phost_export_type, unit, 16, uint32_t);
MEMBER(phost_export_type, reserved, 20, uint32_t);
GROWS(phost_export_thread, 24);
MEMBER(phost_export_thread, size, 0, uint32_t);
MEMBER(phost_export_thread, id, 4, uint32_t);
MEMBER(phost_export_thread, pid, 8, int32_t);
MEMBER(phost_export_thread, tid, 12, int32_t);
MEMBER(phost_export_thread, comm, 16, const char*);
FIXED(phost_export_frame, 24);
MEMBER(phost_export_frame, function, 0, const char*);
MEMBER(phost_export_frame, file, 8, const char*);
MEMBER(phost_export_frame, line, 16, uint32_t);
MEMBER(phost_export_frame, inlined, 20, uint32_t);
GROWS(phost_export_site, 64);
MEMBER(phost_export_site, size, 0, uint32_t);
MEMBER(phost_export_site, id, 4, uint32_t);
MEMBER(phost_export_site, frames, 8, const phost_export_frame*);
MEMBER(phost_export_site, frame_count, 16, uint32_t);
MEMBER(phost_export_site, flags, 20, uint32_t);
MEMBER(phost_export_site, object, 24, const char*);
MEMBER(phost_export_site, offset, 32, uint64_t);
MEMBER(phost_export_site, build_id, 40, phost_build_id);
GROWS(phost_export_stack, 24);
MEMBER(phost_export_stack, size, 0, uint32_t);
MEMBER(phost_export_stack, id, 4, uint32_t);
MEMBER(phost_export_stack, site, 8, const phost_export_site*);
MEMBER(phost_export_stack, caller, 16, const struct phost_export_stack*);
GROWS(phost_export_event, 72);
MEMBER(phost_export_event, size, 0, uint32_t);
MEMBER(phost_export_event, kind, 4, uint32_t);
MEMBER(phost_export_event, time_ns, 8, uint64_t);
MEMBER(phost_export_event, duration_ns, 16, uint64_t);
MEMBER(phost_export_event, weight, 24, uint64_t);
MEMBER(phost_export_event, type, 32, const phost_export_type*);
MEMBER(phost_export_event, thread, 40, const phost_export_thread*);
MEMBER(phost_export_event, stack, 48, const phost_export_stack*);
MEMBER(phost_export_event, details, 56, const char*);
MEMBER(phost_export_event, stack_end, 64, uint32_t);
MEMBER(phost_export_event, cpu, 68, int32_t);
GROWS(phost_export_output, 24);
MEMBER(phost_export_output, size, 0, uint32_t);
MEMBER(phost_export_output, flags, 4, uint32_t);
MEMBER(phost_export_output, title, 8, const char*);
MEMBER(phost_export_output, write, 16, void (*)(phost_export_output*, const void*, uint64_t));
GROWS(phost_export, 48);
MEMBER(phost_export, size, 0, uint32_t);
MEMBER(phost_export, needs, 4, uint32_t);
MEMBER(phost_export, extension, 8, const char*);
MEMBER(phost_export, open, 16,
       phost_status (*)(const phost_host*, phost_export_output*, void**, phost_error*));
MEMBER(phost_export, add, 24,
       phost_status (*)(void*, const phost_export_event* const*, uint64_t, phost_error*));
MEMBER(phost_export, finish, 32, phost_status (*)(void*, phost_error*));
MEMBER(phost_export, close, 40, void (*)(void*));
