phost_add_tests(tracepoint-format tracepoint-format)
