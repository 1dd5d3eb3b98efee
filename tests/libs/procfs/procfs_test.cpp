#include <sys/stat.h>

#include <future>
#include <phost/cxx/descriptor.hpp>
#include <phost/cxx/reader.hpp>

#include "procfs/kernel_file.hpp"
#include "procfs/snapshot.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost;

namespace {

const procfs::Mapping& mapping_at(const procfs::Mappings& mappings, const MemoryMap& memory) {
  const auto found = std::ranges::find_if(mappings.list, [&](const procfs::Mapping& mapping) {
    return reinterpret_cast<uintptr_t>(memory.data()) - mapping.detail.start <
           mapping.detail.length;
  });
  REQUIRE(found != mappings.list.end());
  return *found;
}

}  // namespace

TEST_CASE("executable mappings have their file, offset and inode") {
  const test::Scratch scratch;
  const std::string name = "two  spaces and\na newline";
  const size_t page = getpagesize();
  scratch.write(name, std::string(3 * page, 'x'));
  const Descriptor file(open(scratch.path(name).c_str(), O_RDONLY));
  const MemoryMap code(2 * page, PROT_READ | PROT_EXEC, MAP_PRIVATE, file.get(), page);
  const MemoryMap data(page, PROT_READ, MAP_PRIVATE, file.get());
  const MemoryMap generated(page, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
                            -1);
  struct stat status{};
  fstat(file.get(), &status);

  const procfs::Mappings mappings = procfs::read_mappings(getpid());
  const procfs::Mapping& mapped = mapping_at(mappings, code);
  CHECK(mapped.path == scratch.path(name));
  CHECK(mapped.detail.length == 2 * page);
  CHECK(mapped.detail.offset == page);
  CHECK(mapped.detail.inode == status.st_ino);
  CHECK(mapped.detail.protection == (PROT_READ | PROT_EXEC));
  CHECK(mapping_at(mappings, generated).path == "//anon");
  CHECK(std::ranges::count(mappings.list, mapped.path, &procfs::Mapping::path) == 1);

  const auto address_of = [](const MemoryMap& map) {
    return reinterpret_cast<uintptr_t>(map.data());
  };
  for (const MemoryMap* each : {&code, &generated}) {
    const auto found = procfs::read_mappings_in(getpid(), address_of(*each) + 1, 1);
    const procfs::Mapping& listed = mapping_at(mappings, *each);
    REQUIRE(found.size() == 1);
    CHECK(found[0].path == listed.path);
    CHECK(std::memcmp(&found[0].detail, &listed.detail, sizeof listed.detail) == 0);
  }
  CHECK(procfs::read_mappings_in(getpid(), address_of(data), page).empty());
  CHECK(procfs::mapping_at(getpid(), address_of(data) + 1).value_or(phost_mapped{}).start ==
        address_of(data));
  CHECK(!procfs::mapping_at(getpid(), 1));
}

TEST_CASE("reading very many mappings stops at the timeout") {
  const size_t page = getpagesize();
  const MemoryMap pages(50'000 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  for (size_t i = 0; i < 25'000; ++i) {
    mprotect(pages.data() + 2 * i * page, page, PROT_READ | PROT_EXEC);
  }
  CHECK(procfs::read_mappings(getpid(), 1).timed_out);
  CHECK(procfs::read_mappings(getpid()).list.size() > 25'000);
}

TEST_CASE("a snapshot describes each thread once, and its process") {
  std::promise<int32_t> started;
  std::promise<void> done;
  [[maybe_unused]] const auto other = std::async(std::launch::async, [&] {
    pthread_setname_np(pthread_self(), "a) b\nTgid:\t1");
    started.set_value(gettid());
    done.get_future().wait();
  });
  const int32_t pid = getpid();
  const int32_t tid = started.get_future().get();
  procfs::Snapshot snapshot;
  snapshot.add_target(test::host(), {.kind = PHOST_TARGET_ATTACH,
                                     .pids = {&pid, GENERATE(0U, 1U)},
                                     .tids = {&tid, 1},
                                     .uid = -1});
  done.set_value();

  const auto events = snapshot.events();
  REQUIRE(events.size() > 4);
  CHECK(static_cast<const phost_fork*>(events[0]->detail)->parent_pid == getppid());
  CHECK(events[1]->kind == PHOST_EVENT_EXEC);
  CHECK(as_text(as_span(events[2]->payload)).ends_with("test-procfs"));
  CHECK(std::ranges::count(events, PHOST_EVENT_FORK, &phost_event::kind) == 2);
  CHECK(events.back()->pid == pid);
  CHECK(events.back()->tid == tid);
  CHECK(events.back()->comm == std::string("a) b\nTgid:\t1"));
}

TEST_CASE("a missing process is an error") {
  const int32_t pid = INT32_MAX;
  CHECK_THROWS_WITH(procfs::threads_of({.kind = PHOST_TARGET_ATTACH, .pids = {&pid, 1}}),
                    "there is no process 2147483647");
}

TEST_CASE("the kernel's mapping starts at its text") {
  const std::string text =
      test::Scratch().run("awk '$3 == \"_text\" { print $1; exit }' /proc/kallsyms").out;
  const auto start = procfs::leading_number<uint64_t>(text, 16);
  SKIP_UNLESS(start != 0, "kernel addresses are hidden");
  const std::vector<procfs::Mapping> mappings = procfs::kernel_mappings();
  CHECK(mappings.at(0).detail.start == start);
  CHECK(mappings.at(0).path == "[kernel.kallsyms]_text");
}
