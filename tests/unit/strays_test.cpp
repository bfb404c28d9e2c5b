#include <catch2/catch.hpp>
#include <csignal>
#include <fcntl.h>
#include <sys/file.h>
#include <billhook/sys/keeper.hpp>

namespace {
using namespace billhook;

TEST_CASE("a stray that is still exiting has let go of its locks once the strays are ended") {
  const auto file = fs::temp_directory_path() / ("billhook-stray-" + sys::random_hex(6));
  const auto mark = sys::random_hex(12);
  auto ready = sys::make_pipe();
  // Linux frees a process's memory, and with that its environment, before it closes its files.
  const auto pid = sys::start({.argv = {"python3", "-c", R"(
import fcntl, sys, time
lock = open(sys.argv[1], "w")
fcntl.flock(lock, fcntl.LOCK_EX)
memory = b"x" * (400 << 20)
print(flush=True)
time.sleep(60))",
                                        file},
                               .env = {{sys::mark_variable, mark}},
                               .out = ready.write.get()});
  ready.write.close();
  REQUIRE(sys::read_some(ready.read.get()) == "\n");
  ::kill(pid, SIGKILL);

  sys::end_strays(mark);

  CHECK(::flock(sys::open_file(file, O_RDONLY).get(), LOCK_EX | LOCK_NB) == 0);
  sys::wait(pid);
  fs::remove(file);
}

}  // namespace
