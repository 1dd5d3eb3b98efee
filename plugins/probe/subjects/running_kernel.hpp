// The kernel as it describes itself, in kallsyms and BTF.
#pragma once

#include <debug-info/kallsyms.hpp>

#include "subjects/btf_types.hpp"
#include "subjects/subject.hpp"

namespace phost::probe {

class RunningKernel : public Subject {
 public:
  explicit RunningKernel(const Context& context) : context_(context) {}

  std::vector<Site> sites(const Point& point, bool for_variables) override;
  SourceLines lines(const Point& point) override;
  std::vector<std::string> functions() override;
  std::string describe(const std::string& anchor, uint64_t offset, bool at_return) override;
  [[nodiscard]] Encoding encoding() const override { return {.word_size = sizeof(void*)}; }

  // A line of `perf kallsyms`.
  std::string describe_symbol(std::string_view name);

 private:
  using Line = symbols::Kallsyms::Line;

  const std::vector<Line>& symbols();
  const Line* find(std::string_view name);
  uint64_t end_of(const Line& line);
  Site site_at(const Line& line, const Point& point, bool ambiguous);

  const Context& context_;
  std::string text_;
  std::vector<Line> symbols_;
  BtfTypes btf_;
};

}  // namespace phost::probe
