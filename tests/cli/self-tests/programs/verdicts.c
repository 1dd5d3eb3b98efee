/* A plugin with a self-test for each way of ending. */
#include <phost/draft/self_tests.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static phost_status passes(const phost_host* host, phost_error* error) {
  (void)host, (void)error;
  puts("a \033[1m detail");
  if (fork() == 0) {
    sleep(1000); /* has to end with the test */
  }
  return PHOST_OK;
}

static phost_status skips(const phost_host* host, phost_error* error) {
  (void)host;
  error->add_cause(error, "not for you");
  return PHOST_NOT_PERMITTED;
}

static phost_status fails(const phost_host* host, phost_error* error) {
  (void)host;
  error->add_cause(error, "it broke");
  error->set_remedy(error, "mend it");
  return PHOST_FAILED;
}

static phost_status dies(const phost_host* host, phost_error* error) {
  (void)host, (void)error;
  raise(SIGKILL);
  return PHOST_OK;
}

#define TEST(run)                                                   \
  {                                                                 \
    PHOST_SELF_TEST_ID, "Outside " #run, &(const phost_self_test) { \
      sizeof(phost_self_test), 0, run                               \
    }                                                               \
  }

static const phost_interface provides[] = {TEST(passes), TEST(skips), TEST(fails), TEST(dies), {0}};

const phost_plugin phost_plugin_v1 = {sizeof(phost_plugin), 1, "verdicts", "1", "", provides, NULL};
