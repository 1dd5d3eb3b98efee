// The way into tracefs.
#pragma once

namespace phost::procfs {

// The top folder, open until the process ends; or -1, with errno. Where tracefs is not mounted, it
// is that of a mount which is attached nowhere, so that nobody else sees it and it ends with the
// process.
int find_tracefs();

// The same, but throws the reason.
int tracefs();

}  // namespace phost::procfs
