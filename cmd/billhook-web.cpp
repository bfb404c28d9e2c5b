#include <billhook/cli/command.hpp>
#include <billhook/git/repo.hpp>
#include <billhook/web/server.hpp>

namespace {
using namespace billhook;

std::optional<std::int64_t> port;
bool address_only = false;
bool new_token = false;

const Command command{
    .name = "billhook-web",
    .summary = "serve the review page on loopback, and print its address",
    .options =
        {
            {'p', "port", "N", "listen there, instead of on 4665; 0 takes any free port", &port},
            {0, "address", "", "only print the address", &address_only},
            {0, "new-token", "", "make a new token, and shut out whoever has the old one", &new_token},
        },
    .in_run = false,
    .examples = {"billhook web --address", "billhook web --address --new-token --port 8080"},
};

int serve(Call& call) {
  auto number = port.value_or(4665);
  if (number > 65535 || (number == 0 && address_only)) call.misuse("--port is from 1 to 65535, or 0 when serving");
  if (!sys::env("BILLHOOK_RUN").empty()) fail("an agent cannot do this from inside its run; leave it to a person");
  const auto token_file = git::discover(fs::current_path()).common / "billhook/web/token";
  const auto token = web::kept_token(token_file, new_token);
  static std::optional<web::Site> site;
  if (!address_only) {
    site.emplace(sys::share_dir().parent_path() / "billhook-web", token_file);
    number = web::listen(*site, static_cast<std::uint16_t>(number));
  }
  call.out.raw(fmt::format("http://127.0.0.1:{}/?token={}\n", number, token));
  call.out.flush();
  while (site) ::pause();
  return exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, serve); }
