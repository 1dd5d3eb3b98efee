// Files that perf made, files made by hand, and damaged ones.
#include <fmt/core.h>
#include <linux/perf_event.h>
#include <zstd.h>

#include <filesystem>
#include <phost/cxx/reader.hpp>
#include <random>
#include <sstream>

#include "replay.hpp"
#include "scenario.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Catch::Contains;
using namespace std::string_literals;
using Lines = std::vector<std::string>;

// Builds a pipe-mode recording in either byte order.
class Handmade {
 public:
  explicit Handmade(bool big_endian = false) : big_endian_(big_endian) {
    bytes = numbers(8, {0x32454c4946524550, 16});
  }

  [[nodiscard]] std::string numbers(int width, std::initializer_list<uint64_t> values) const {
    std::string text;
    for (const uint64_t value : values) {
      for (int i = 0; i < width; ++i) {
        text += static_cast<char>(value >> 8 * (big_endian_ ? width - 1 - i : i));
      }
    }
    return text;
  }
  [[nodiscard]] std::string record(uint32_t type, const std::string& body) const {
    return numbers(4, {type}) + numbers(2, {PERF_RECORD_MISC_USER, body.size() + 8}) + body;
  }
  void add(uint32_t type, const std::string& body = "") { bytes += record(type, body); }

  // task-clock, with exclude_kernel, a precise_ip of 1 and sample_id_all.
  void add_attr(uint64_t fields, uint32_t size = 80, uint64_t sig_data = 0) {
    uint64_t flags = 0;
    for (const int bit : {5, big_endian_ ? 16 : 15, 18}) {
      flags |= uint64_t{1} << (big_endian_ ? 63 - bit : bit);
    }
    std::string attr = numbers(4, {PERF_TYPE_SOFTWARE, size}) +
                       numbers(8, {1, 99, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | fields, 0, flags});
    attr.resize(120);
    attr += numbers(8, {sig_data});
    attr.resize(size);
    add(64, attr + numbers(8, {5}));
  }
  [[nodiscard]] std::string identity(uint64_t time) const {
    return numbers(4, {7, 8}) + numbers(8, {time});
  }
  void add_sample(uint64_t time, const std::string& rest = "") {
    add(PERF_RECORD_SAMPLE, identity(time) + rest);
  }

  [[nodiscard]] Replay read(const std::function<void(const phost_event&)>& visit = {}) const {
    const Scratch scratch;
    scratch.write("data", bytes);
    return replay(scratch.path("data"), 0, visit);
  }

  std::string bytes;

 private:
  bool big_endian_;
};

Handmade with_everything(bool big_endian, uint32_t attr_size) {
  Handmade file(big_endian);
  file.add_attr(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK, attr_size);
  file.add(PERF_RECORD_COMM, file.numbers(4, {7, 8}) + "name\0\0\0\0"s + file.identity(1));
  file.add(PERF_RECORD_MMAP, file.numbers(4, {7, 8}) + file.numbers(8, {0x1000, 0x2000, 0}) +
                                 "/bin/x\0\0"s + file.identity(2));
  const uint64_t mispredicted_in_three_cycles = big_endian ? 1UL << 63 | 3UL << 44 : 1 | 3 << 4;
  file.add_sample(3000,
                  file.numbers(8, {4, PERF_CONTEXT_KERNEL, 0xff00, PERF_CONTEXT_USER, 0x1234}) +
                      file.numbers(8, {1, 0x1100, 0x1200, mispredicted_in_three_cycles}));
  return file;
}

TEST_CASE("every byte order and attr size gives the same events") {
  const Replay plain = with_everything(false, 80).read([](const phost_event& event) {
    if (event.kind == PHOST_EVENT_SAMPLE) {
      CHECK(event.stack->kernel_chain[0] == 0xff00);
      CHECK(event.stack->user_chain[0] == 0x1234);
      CHECK(event.stack->branches[0].flags == 0x31);
    }
  });
  REQUIRE(plain.events.size() == 3);
  CHECK(plain.types == Lines{"task-clock:up 1 fp - -"});
  for (const bool big_endian : {false, true}) {
    for (const uint32_t attr_size : {64, 96, 128, 256}) {
      const Replay other = with_everything(big_endian, attr_size).read();
      CHECK(other.error.empty());
      CHECK(other.types == plain.types);
      CHECK(other.events == plain.events);
    }
  }
}

TEST_CASE("a sample waits for its deferred user chain, until its thread or the file ends") {
  Handmade file(GENERATE(false, true));
  file.add_attr(PERF_SAMPLE_CALLCHAIN);
  const auto add_sample = [&](uint64_t time, uint64_t cookie) {
    constexpr auto deferred = static_cast<uint64_t>(-640);
    file.add_sample(time, file.numbers(8, {4, PERF_CONTEXT_KERNEL, 0xff00, deferred, cookie}));
  };
  add_sample(1, 50);  // whose chain was lost
  add_sample(2, 51);
  add_sample(3, 51);
  file.add(22, file.numbers(8, {51, 2, 0x1234, 0x5678}) + file.identity(4));
  add_sample(5, 52);
  file.add(PERF_RECORD_EXIT,
           file.numbers(4, {7, 1, 8, 1}) + file.numbers(8, {6}) + file.identity(6));
  add_sample(7, 53);
  Lines seen;
  const Replay result = file.read([&](const phost_event& event) {
    seen.push_back(std::to_string(event.time_ns));
    if (event.kind == PHOST_EVENT_SAMPLE) {
      CHECK(event.stack->kernel_chain_count == 1);
      for (const uint64_t address :
           std::span(event.stack->user_chain, event.stack->user_chain_count)) {
        seen.back() += fmt::format(" {:x}", address);
      }
    }
  });
  CHECK(result.error.empty());
  CHECK(seen == Lines{"1", "2 1234 5678", "3 1234 5678", "5", "6", "7"});
}

TEST_CASE("a big-endian file in file mode has its features, whatever the width of its longs") {
  const Handmade piped = with_everything(true, 80);
  const std::string attr = piped.bytes.substr(24, 80);
  const std::string data = piped.bytes.substr(24 + 80 + 8);
  const auto counted = [&](std::string text) {
    text.resize(16);
    return piped.numbers(4, {16}) + text;
  };
  const std::string features[] = {
      piped.numbers(4, {67}) + piped.numbers(2, {2, 44}) + piped.numbers(4, {UINT32_MAX}) +
          std::string(24, '\x5a') + "/bin/x\0\0"s,
      counted("mainframe"),
      piped.numbers(4, {1, 80}) + attr + piped.numbers(4, {0}) + counted("its name")};
  constexpr uint64_t bits = 1 << 2 | 1 << 3 | 1 << 12;

  Handmade file(true);
  file.bytes = file.numbers(8, {0x32454c4946524550, 104, 96, 104, 96, 200, data.size(), 0, 0}) +
               file.numbers(GENERATE(4, 8), {bits});
  file.bytes.resize(104);
  file.bytes += attr + file.numbers(8, {0, 0}) + data;
  uint64_t offset = file.bytes.size() + std::size(features) * 16;
  for (const std::string& feature : features) {
    file.bytes += file.numbers(8, {offset, feature.size()});
    offset += feature.size();
  }
  file.bytes += features[0] + features[1] + features[2];

  phost_build_id id{};
  const Replay result = file.read([&](const phost_event& event) {
    if (event.kind == PHOST_EVENT_MAPPING) {
      id = static_cast<const phost_mapped*>(event.detail)->build_id;
    }
  });
  CHECK(result.error.empty());
  CHECK(result.types == Lines{"its name 1 fp - -"});
  CHECK_THAT(result.events.at(2), Contains("time=3000 7/8 its name") && Contains("branches=1/"));
  CHECK(as_text({id.bytes, id.length}) == std::string(20, '\x5a'));
}

TEST_CASE("records are put in order across neighbouring rounds") {
  Handmade file;
  file.add_attr(0);
  std::mt19937 random(1);
  for (uint64_t round = 1; round <= 100; ++round) {
    for (int i = 0; i < 400; ++i) {
      file.add_sample(round * 1000 + random() % 1900);
    }
    file.add(68);
  }
  const Replay result = file.read();
  CHECK(result.samples == 40000);
  CHECK(result.in_order);
}

TEST_CASE("perf's closing total of lost samples is not counted twice") {
  Handmade file;
  file.add_attr(0);
  file.add(PERF_RECORD_LOST, file.numbers(8, {5, 30}) + file.identity(10));
  file.add(PERF_RECORD_LOST_SAMPLES, file.numbers(8, {42}) + file.identity(0));
  std::vector<uint64_t> counts;
  const Replay result = file.read([&](const phost_event& event) {
    counts.push_back(static_cast<const phost_lost*>(event.detail)->count);
  });
  CHECK(result.error.empty());
  CHECK(counts == std::vector<uint64_t>{30, 12});
}

TEST_CASE("damage is told with its offset, after what can be read") {
  Handmade file;
  file.add_attr(0);
  file.add_sample(1);
  const std::string offset = "offset " + std::to_string(file.bytes.size());
  size_t samples = 1;
  std::string problem;
  SECTION("a short sample is stepped over") {
    file.add(PERF_RECORD_SAMPLE, file.numbers(4, {7, 8}));
    samples = 2;
    problem = "malformed";
  }
  SECTION("a record without a size") {
    file.bytes += file.numbers(4, {9, 0});
    problem = "size 0";
  }
  SECTION("data that is not zstd") {
    file.add(81, "this is not compressed");
    problem = "zstd";
  }
  SECTION("AUX data beyond the end") {
    file.add(71, file.numbers(8, {UINT64_MAX, 0, 0, 0, 0}));
    problem = "incomplete";
  }
  SECTION("a compressed record that expands past the limit") {
    const std::string ignored = file.record(65, std::string(65520, '\0'));
    std::string packed(65000, '\0');
    ZSTD_CCtx* zstd = ZSTD_createCCtx();
    ZSTD_outBuffer out{packed.data(), packed.size(), 0};
    for (int i = 0; i < 4200; ++i) {
      ZSTD_inBuffer in{ignored.data(), ignored.size(), 0};
      ZSTD_compressStream2(zstd, &out, &in, i == 4199 ? ZSTD_e_flush : ZSTD_e_continue);
    }
    ZSTD_freeCCtx(zstd);
    file.add(81, packed.substr(0, out.pos));
    problem = "limit of 268435456";
  }
  file.add_sample(2);
  const Replay result = file.read();
  CHECK(result.samples == samples);
  CHECK_THAT(result.error, Contains(offset) && Contains(problem));
}

TEST_CASE("what is no recording, or is past a limit, is refused") {
  Handmade file;
  std::string problem;
  SECTION("nothing") {
    file.bytes.clear();
    problem = "is empty";
  }
  SECTION("text") {
    file.bytes = "some other kind of file";
    problem = "is not a perf.data recording";
  }
  SECTION("no events") { problem = "names no events"; }
  SECTION("4 GB of formats") {
    file.add(66, file.numbers(4, {UINT32_MAX, 0}));
    problem = "limit of 268435456 bytes of header";
  }
  SECTION("a billion events") {
    file.bytes = file.numbers(8, {0x32454c4946524550, 104, 80, 104, 80'000'000'000, 104, 8});
    file.bytes.resize(200);
    problem = "limit of 65536 events";
  }
  SECTION("a later format") {
    file.add_attr(0, 128, 0x70686f7300000200);
    problem = "has format version 2";
  }
  CHECK_THAT(file.read().error, Contains(problem));
}

TEST_CASE("a file cut anywhere gives a prefix of its events and then an error") {
  const Scratch scratch;
  const Scenario scenario(Scenario::unwound);
  scenario.record(scratch.path("whole"), GENERATE(0, 1));
  const std::string whole = scratch.read("whole");
  const Lines expected = scenario.expected();
  Replay last;
  for (size_t size = 16; size < whole.size(); size += 53) {
    CAPTURE(size);
    scratch.write("cut", whole.substr(0, size));
    const Replay result = replay(scratch.path("cut"), every_feed);
    REQUIRE_THAT(result.error, Contains("at offset"));
    REQUIRE(result.events.size() >= last.events.size());
    REQUIRE(result.events == Lines(expected.begin(), expected.begin() + result.events.size()));
    last = result;
  }
  CHECK(last.events == expected);
}

// Returns how many of the corrupted copies were found out.
int corrupt(const std::string& whole, int copies) {
  const Scratch scratch;
  std::mt19937 random(whole.size());
  int refused = 0;
  for (int copy = 0; copy < copies; ++copy) {
    std::string bytes = whole;
    for (int change = 0; change < 8; ++change) {
      bytes[random() % (change == 0 ? 512 : bytes.size())] = static_cast<char>(random());
    }
    scratch.write("corrupt", bytes);
    const std::string error = replay(scratch.path("corrupt"), every_feed).error;
    CHECK((error.empty() || error.starts_with(scratch.path("corrupt"))));
    refused += error.empty() ? 0 : 1;
  }
  return refused;
}

TEST_CASE("seeded corruption of phost's files ends in events or in a clear error") {
  const Scratch scratch;
  Scenario(Scenario::unwound).record(scratch.path("whole"), GENERATE(0, 1));
  CHECK(corrupt(scratch.read("whole"), 300) > 0);
}

TEST_CASE("public recordings give their listed samples, and survive corruption") {
  const std::string folder = source_path("../shared/recordings/");
  SKIP_UNLESS(std::filesystem::exists(folder), "../shared/recordings is absent");
  const Scratch scratch;
  const Lines rows = lines_of(scratch.output("tail -n +2 '" + folder + "INDEX.tsv'"));
  REQUIRE(!rows.empty());
  for (const std::string& row : rows) {
    std::string name;
    size_t records = 0;
    std::istringstream(row) >> name >> records;
    CAPTURE(name);
    const Replay result = replay(folder + name);
    CAPTURE(result.error);
    CHECK(result.error.empty());
    CHECK(result.samples == records * (row.contains("two events each") ? 2 : 1));
    CHECK(result.in_order);
    corrupt(scratch.output(fmt::format("cat '{}{}'", folder, name)), 6);
  }
}

}  // namespace
}  // namespace phost::test
