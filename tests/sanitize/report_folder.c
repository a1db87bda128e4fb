/* The sanitizers call these as a program starts, and read ASAN_OPTIONS and the like afterwards. */

#define OPTIONS "log_path='" BELAY_BUILD_DIR "/reports/report':log_exe_name=1"

const char* __asan_default_options(void) {
    return OPTIONS;
}

const char* __ubsan_default_options(void) {
    return OPTIONS ":print_stacktrace=1";
}

const char* __tsan_default_options(void) {
    return OPTIONS ":atexit_sleep_ms=0";
}
