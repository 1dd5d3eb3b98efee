// phost.draft.recording-tools/1. Each function throws where the interface fails.
#pragma once

#include <phost/draft/recording_tools.h>

#include "reading/recording.hpp"

namespace phost::file {

void describe(const phost_host& host, const std::string& path, uint32_t topic, phost_lines& out);
void inject(const phost_host& host, const std::string& input, const std::string& output,
            uint32_t what);
void work_on_cache(const phost_host& host, uint32_t action, const std::string& path,
                   phost_lines& out);

// Those of the header and those in mappings. Reads the recording to its end.
std::vector<BuildIdEntry> list_build_ids(Recording& recording, bool only_hit);
void put_build_id(phost_lines& out, const BuildIdEntry& entry);

}  // namespace phost::file
