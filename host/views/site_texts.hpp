// The text that a view has rendered for each site.
#pragma once

#include <string>
#include <vector>

#include "text/buffer.hpp"
#include "views/symbolizer.hpp"

namespace phost {

// The same few places recur in millions of stacks, so each is escaped and laid out once.
class SiteTexts {
 public:
  // Appends the site's text. The first time, `render(out)` does so.
  template <class Render>
  void put(TextBuffer& out, const Site& site, Render render) {
    if (site.id >= texts_.size()) {
      texts_.resize(site.id + 1);
    }
    if (std::string& text = texts_[site.id]; text.empty()) {
      const size_t start = out.size();
      render(out);
      text = out.view().substr(start);
    } else {
      out.put(text);
    }
  }

 private:
  std::vector<std::string> texts_;
};

}  // namespace phost
