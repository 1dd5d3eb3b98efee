#include "views/browser/profile_outline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/escape.hpp"
#include "views/graph_text.hpp"

namespace phost {
namespace {

using Line = CallLines::Line;

bool runs(const Site& site, Histogram::Origin origin) {
  return site.object == origin.site->object &&
         std::ranges::any_of(site.locations, [&](const phost_location& location) {
           return location.symbol != nullptr &&
                  std::strcmp(location.symbol, origin.function->symbol) == 0;
         });
}

}  // namespace

ProfileOutline::ProfileOutline(const phost_host& host, HistogramOptions options, ReportStyle style)
    : phost_outline(sized<phost_outline>()),
      options_(std::move(options)),
      style_(std::move(style)),
      annotator_(host),
      help_(
          "f             zoom to the samples that pass through this function\n"
          "t d           zoom to the rows of this thread or command; of this object\n"
          "a             annotate this function\n"
          "Tab           show the next event\n") {
  options_.graph.order = GraphOptions::Order::caller;
  style_.separator.clear();
  describe = [](phost_outline* abi, phost_outline_page* page) {
    const auto& self = static_cast<ProfileOutline&>(*abi);
    *page = {sizeof *page,          static_cast<uint32_t>(self.zooms_.size()),
             self.revision_,        self.title_.c_str(),
             self.heading_.c_str(), self.message_.c_str(),
             self.help_.c_str()};
  };
  line = [](phost_outline* abi, const phost_outline_line* parent,
            uint64_t index) noexcept -> const phost_outline_line* {
    return static_cast<ProfileOutline*>(abi)->lines_->line(static_cast<const Line*>(parent), index);
  };
  press = [](phost_outline* abi, uint32_t key, const phost_outline_line* chosen) {
    auto& self = static_cast<ProfileOutline&>(*abi);
    try {
      self.message_.clear();
      self.handle(key, static_cast<const Line*>(chosen));
    } catch (const std::exception& failure) {
      self.message_ = printable(failure.what());
    }
  };
}

void ProfileOutline::add_key(char key, std::string_view help, std::function<std::string()> action) {
  help_ += fmt::format("{:<14}{}\n", key, help);
  actions_[key] = std::move(action);
}

void ProfileOutline::show(const Profile& profile, std::string remark) {
  profile_ = &profile;
  remark_ = std::move(remark);
  const auto& events = profile.events();
  const auto sampled =
      std::ranges::find_if(events, [](auto& sums) { return sums.total.samples != 0; });
  if (revision_ == 0 && sampled != events.end()) {
    event_ = sampled - events.begin();
  }
  renew();
}

void ProfileOutline::handle(uint32_t key, const Line* chosen) {
  if (const auto action = actions_.find(key); action != actions_.end()) {
    message_ = action->second();
  } else if (key == '\t') {
    event_ = (event_ + 1) % profile_->events().size();
    renew();
  } else if (key == PHOST_KEY_BACK && !zooms_.empty()) {
    zooms_.pop_back();
    renew();
  } else if (chosen == nullptr || chosen->row == nullptr) {
    return;
  } else if (key == 't') {
    zoom_to_cell(*chosen, {"pid", "tgid", "comm"});
  } else if (key == 'd') {
    zoom_to_cell(*chosen, {"dso", "dso_from", "dso_to"});
  } else if (key == 'f' || key == 'a') {
    zoom_to_function(*chosen, key == 'f' ? Zoom::Kind::function : Zoom::Kind::annotation);
  }
}

void ProfileOutline::zoom_to_cell(const Line& chosen,
                                  std::initializer_list<std::string_view> keys) {
  const size_t column = column_of(keys);
  if (column == options_.sort.size()) {
    throw Error(PHOST_BAD_INPUT, fmt::format("that needs a column from --sort {}", *keys.begin()));
  }
  push({Zoom::Kind::cell, chosen.row->cells[column], column});
}

void ProfileOutline::zoom_to_function(const Line& chosen, Zoom::Kind kind) {
  const bool is_row = chosen.origin.function == chosen.row->origin.function;
  if (is_row && column_of({"symbol", "srcline", "symbol_to"}) == options_.sort.size()) {
    throw Error(PHOST_BAD_INPUT, "that needs a column from --sort symbol");
  }
  // Inlined code is listed as a part of the function that holds it.
  const phost_location& function = kind == Zoom::Kind::annotation
                                       ? chosen.origin.site->locations.back()
                                       : *chosen.origin.function;
  if (function.symbol == nullptr) {
    throw Error(PHOST_BAD_INPUT, "this code is in no known function");
  }
  push({kind, printable(function.symbol), 0, chosen.origin});
}

void ProfileOutline::push(Zoom zoom) {
  zooms_.push_back(std::move(zoom));
  renew();
}

// Of the first key that is sorted by, or past the last column.
size_t ProfileOutline::column_of(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    if (const auto found = std::ranges::find(options_.sort, key, &SortKey::name);
        found != options_.sort.end()) {
      return found - options_.sort.begin();
    }
  }
  return options_.sort.size();
}

void ProfileOutline::renew() {
  const Profile::Sums sums = zoomed_sums();
  if (!zooms_.empty() && zooms_.back().kind == Zoom::Kind::annotation) {
    try {
      list_instructions(sums, *zooms_.back().origin.site);
    } catch (const Error& failure) {
      message_ = printable(failure.what());
      zooms_.pop_back();
      list_rows(sums);
    }
  } else {
    list_rows(sums);
  }
  title_ = describe_sums(*profile_, sums, style_.whole(sums));
  if (const size_t count = profile_->events().size(); count > 1) {
    title_ += fmt::format(" ({} of {})", event_ + 1, count);
  }
  if (profile_->lost() != 0) {
    title_ += fmt::format(", {} lost", profile_->lost());
  }
  for (const Zoom& zoom : zooms_) {
    title_ += " > " + zoom.text;
  }
  title_ += "  " + remark_;
  ++revision_;
}

Profile::Sums ProfileOutline::zoomed_sums() const {
  const Profile::Sums& all = profile_->events()[event_];
  Profile::Sums sums{all.type, all.total, all.selected, all.buckets};
  const StackTable& stacks = profile_->stacks();
  for (const Zoom& zoom : zooms_) {
    if (zoom.kind != Zoom::Kind::function) {
      continue;
    }
    std::vector<bool> passes(stacks.size());
    for (StackTable::Id stack = 1; stack < passes.size(); ++stack) {
      passes[stack] = passes[stacks.caller(stack)] || runs(stacks.site(stack), zoom.origin);
    }
    std::erase_if(sums.buckets, [&](const auto& bucket) { return !passes[bucket.stack]; });
  }
  sums.selected = {};
  for (const Profile::Bucket& bucket : sums.buckets) {
    sums.selected += bucket.weight;
  }
  return sums;
}

void ProfileOutline::list_rows(const Profile::Sums& sums) {
  const uint64_t whole = style_.whole(sums).period;
  lines_.emplace(&histogram_.emplace(*profile_, sums, options_), whole, style_.least_percent);
  const ReportTable table(*histogram_, options_.sort, style_, whole, false);
  TextBuffer text;
  const auto laid_out = [&](std::vector<std::string> cells) {
    text.clear();
    table.layout.put_cells(text, std::move(cells));
    return std::string(text.view());
  };
  heading_ = laid_out(table.layout.headings());
  const size_t named = column_of({"symbol"});
  for (const Histogram::Row& row : table.rows) {
    if (std::ranges::all_of(zooms_, [&](const Zoom& zoom) {
          return zoom.kind != Zoom::Kind::cell || row.cells[zoom.column] == zoom.text;
        })) {
      lines_->add_row(row, laid_out(table.cells(row)), named);
    }
  }
}

void ProfileOutline::list_instructions(const Profile::Sums& sums, const Site& site) {
  SampledFunction function = sampled_functions(*profile_, sums)[SampledFunction::key_of(site)];
  function.site = &site;
  const Annotation annotation = annotator_.annotate(function, *sums.type);
  heading_ = annotation.heading;
  lines_.emplace(nullptr, 0, 0);
  const auto hottest = std::ranges::max_element(annotation.lines, {}, &Annotation::Line::percent);
  size_t number = 0;
  for (const Annotation::Line& each : annotation.lines) {
    lines_->add_text(each.text, std::to_string(number++), each.percent).flags |=
        &each == &*hottest ? PHOST_LINE_START : 0;
  }
}

}  // namespace phost
