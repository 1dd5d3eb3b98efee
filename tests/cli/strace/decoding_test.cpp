// What strace is no reference for: descriptors as they change, and replays.
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost::test;

TEST_CASE("a descriptor shows what it refers to now, across dup, close_range, fork and exec") {
  const Scratch scratch;
  scratch.write("run.py", R"py(
import os, socket
first = os.open("first", os.O_CREAT)
os.dup2(first, 20)
os.fsync(20)
os.dup2(os.open("second", os.O_CREAT), 20)
os.fsync(20)
os.dup2(first, 21)
os.closerange(21, 30)
try:
    os.fsync(21)
except OSError:
    pass
server = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(server.getsockname())
os.dup2(client.fileno(), 22)
print(f"{client.getsockname()[1]}->127.0.0.1:{server.getsockname()[1]}", end="", flush=True)
os.rename("second", "renamed")
if os.fork() == 0:
    os.execv("/usr/bin/python3", ["python3", "-Sc", "import os; os.fsync(20); os.fsync(22)"])
os.wait()
)py");
  const std::string ports =
      scratch.output("phost trace -e fsync -o out /usr/bin/python3 -S run.py");
  const std::vector<std::string> expected = {"20<./first>", "20<./second>", "21", "20<./renamed>",
                                             "22<TCP:[127.0.0.1:" + ports + "]>"};
  CHECK(lines_of(scratch.output(
            R"(sed -n "s|$(pwd -P)|.|; s/.*fsync(fd: \([^)]*\)).*/\1/p" out)")) == expected);
}

TEST_CASE("a replay prints the structures that strace saw") {
  SKIP_UNLESS(have_program("strace"), "strace is the reference");
  const Scratch scratch;
  scratch.output(R"(
    gcc -w -D_GNU_SOURCE -o program "$SOURCE/tests/cli/strace/programs/files.c"
    calls=writev,preadv,poll,statx,utimensat,getxattr,openat2,epoll_wait
    mkdir one two
    (cd one && strace -qq -f -e $calls -o ../strace.raw ../program)
    (cd two && phost trace record -e $calls -o ../data ../program)
    phost trace -i data --format strace -o phost.raw
    for name in strace phost; do sed -E 's/^[0-9]+ +//; s/\) +=/) =/' $name.raw > $name.txt; done)");
  CHECK(lines_of(scratch.read("phost.txt")).size() > 8);
  CHECK(scratch.read("phost.txt") == scratch.read("strace.txt"));
}
