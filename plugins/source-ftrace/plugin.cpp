#include <fmt/core.h>
#include <fnmatch.h>

#include <phost/cxx/self_test.hpp>
#include <phost/cxx/source.hpp>

#include "procfs/kernel_file.hpp"
#include "source.hpp"

namespace phost::ftrace {
namespace {

void list_functions(const phost_host& host, const char* glob, phost_lines& out) {
  const Folder top = Folder::top(host);
  if (!top.offers("function")) {
    throw Error(PHOST_UNSUPPORTED, "this kernel has no function tracer",
                "boot one with CONFIG_FUNCTION_TRACER");
  }
  // "name" or "name [module]"
  const std::string all = top.read("available_filter_functions");
  for (std::string_view rest = all; !rest.empty();) {
    const std::string line(procfs::take_until(rest, '\n'));
    if (::fnmatch(glob, line.substr(0, line.find(' ')).c_str(), 0) == 0) {
      out.put(&out, line.c_str());
    }
  }
}

// Traces the test's own process while it makes a call that nothing else in it makes.
void times_own_calls(const phost_host& host) {
  constexpr int calls = 3;
  const char* pattern = "*sys_getppid";
  const phost_function_request functions{
      .size = sizeof functions, .flags = PHOST_FUNCTIONS_GRAPH, .only = {&pattern, 1}};
  const phost_event_type type{
      .size = sizeof type, .kind = PHOST_TYPE_FUNCTIONS, .context = &functions};
  const phost_sample_request sample{&type};
  const int32_t pid = ::getpid();
  const phost_target target{
      .size = sizeof target, .kind = PHOST_TARGET_ATTACH, .pids = {&pid, 1}, .uid = -1};
  auto info = sized<phost_source_info>();
  Source source(host,
                {.size = sizeof(phost_source_request),
                 .target = &target,
                 .samples = &sample,
                 .sample_count = 1,
                 .buffer_bytes = 64 << 10},
                info);
  for (int i = 0; i < calls; ++i) {
    ::getppid();
  }
  source.stop();
  int returns = 0;
  for (auto batch = sized<phost_batch>(); batch.finished == 0;) {
    source.read(0, batch);
    for (const phost_event* event : std::span(batch.events, batch.count)) {
      const auto* record = reinterpret_cast<const phost_function_record*>(event->payload.data);
      if (event->tid == pid && record->kind == PHOST_FUNCTION_RETURN && record->depth == 0) {
        ++returns;
      }
    }
  }
  fail_unless(returns == calls, fmt::format("saw {} of {} calls of getppid", returns, calls));
}

constexpr phost_source source = source_table<Source>({
    .priority = 10,
    .accepts =
        [](const phost_sample_request* request) {
          return request->type->kind == PHOST_TYPE_FUNCTIONS ? 1 : 0;
        },
});

constexpr phost_function_tracer tracer = {
    .size = sizeof(phost_function_tracer),
    .list = [](const phost_host* host, const char* glob, phost_lines* out, phost_error* error) {
      return guard(error, [&] { list_functions(*host, glob, *out); });
    }};

constexpr phost_interface provides[] = {
    {PHOST_SOURCE_ID, "ftrace", &source},
    {PHOST_FUNCTION_TRACER_ID, "ftrace", &tracer},
    {PHOST_SELF_TEST_ID, "Kernel function graph", &self_test<times_own_calls>},
    {}};

}  // namespace
}  // namespace phost::ftrace

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "source-ftrace",
    .version = PHOST_VERSION,
    .summary = "the kernel's function calls, through ftrace",
    .provides = phost::ftrace::provides,
};
