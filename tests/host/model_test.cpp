#include <phost/cxx/address_space.hpp>
#include <phost/cxx/reader.hpp>
#include <random>

#include "model/processes.hpp"
#include "support/test.hpp"

namespace phost {
namespace {

TEST_CASE("an address space agrees with a table of every address") {
  std::mt19937 random(1);
  const phost_object objects[3] = {};
  AddressSpace space;
  std::array<phost_frame, 200> expected{};
  for (int step = 0; step < 300; ++step) {
    const uint64_t start = random() % 150;
    const uint64_t choice = random() % 4;
    const phost_mapping mapping{start, start + random() % 50, random() % 1000,
                                choice < 3 ? &objects[choice] : nullptr};
    space.map(mapping);
    for (uint64_t address = mapping.start; address < mapping.end; ++address) {
      expected[address] = frame_in(&mapping, address, 0);
    }
    size_t wrong = 0;
    for (uint64_t address = 0; address < expected.size(); ++address) {
      const phost_frame found = frame_at(space.view(), address, 0);
      const phost_frame& wanted = expected[address];
      wrong += found.object != wanted.object ||
                       (found.object != nullptr && found.offset != wanted.offset)
                   ? 1
                   : 0;
    }
    REQUIRE(wrong == 0);
  }
}

class Model {
 public:
  void map(int32_t pid, std::string_view path) {
    const phost_mapped mapped{
        .size = sizeof mapped, .protection = PROT_EXEC, .start = 0x1000, .length = 0x1000};
    processes_.apply({.kind = PHOST_EVENT_MAPPING,
                      .pid = pid,
                      .tid = pid,
                      .detail = &mapped,
                      .payload = as_abi(as_bytes(path))});
  }
  void fork(int32_t parent, int32_t pid, int32_t tid) {
    const phost_fork origin{sizeof origin, parent, parent};
    processes_.apply({.kind = PHOST_EVENT_FORK, .pid = pid, .tid = tid, .detail = &origin});
  }
  void exec(int32_t pid) {
    processes_.apply({.kind = PHOST_EVENT_EXEC, .pid = pid, .tid = pid, .comm = "new"});
  }
  void end(int32_t pid, int32_t tid) {
    processes_.apply({.kind = PHOST_EVENT_GONE, .pid = pid, .tid = tid});
  }

  std::string path(int32_t pid, int32_t tid) {
    const phost_object* object =
        frame_at(processes_.space({.pid = pid, .tid = tid}), 0x1800, 0).object;
    return object != nullptr ? object->path : "";
  }
  std::string comm(int32_t pid) { return processes_.comm({.pid = pid, .tid = pid}); }

 private:
  Processes processes_{false};
};

TEST_CASE("threads share mappings, a child has its own, and an exec drops them") {
  Model model;
  model.map(1, "/first");
  model.fork(1, 1, 2);
  model.fork(1, 3, 3);
  model.map(1, "/second");
  CHECK(model.path(1, 2) == "/second");
  CHECK(model.path(3, 3) == "/first");
  model.exec(3);
  CHECK(model.path(3, 3).empty());
  CHECK(model.comm(3) == "new");
  CHECK(model.path(1, 1) == "/second");
}

TEST_CASE("a reused id and a thread that outlives its leader keep their mappings") {
  Model model;
  model.map(1, "/parent");
  model.map(2, "/old");
  model.end(2, 2);
  model.fork(1, 2, 2);
  model.map(3, "/threaded");
  model.fork(3, 3, 4);
  model.end(3, 3);
  for (int32_t pid = 100; pid < 5000; ++pid) {
    model.fork(1, pid, pid);
    model.end(pid, pid);
  }
  CHECK(model.path(2, 2) == "/parent");
  CHECK(model.path(3, 4) == "/threaded");
  CHECK(model.path(100, 100).empty());
}

}  // namespace
}  // namespace phost
