#ifndef HL_TESTS_CHECK_H
#define HL_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "storage/storage.h"

/* The error that tests pass to the calls they check. */
extern hl_error test_err;

void check_status(hl_status got, hl_status wanted, const char *part, const char *file, int line);

#define assert_ok(call) check_status((call), HL_OK, NULL, __FILE__, __LINE__)

/* The call fails with this status, and its message holds `part`. */
#define assert_fails(call, status, part) check_status((call), (status), (part), __FILE__, __LINE__)

/* Checks the text in a buffer, and empties it for the next use. */
#define assert_text(buf, wanted)                         \
    do {                                                 \
        assert_string_equal(hl_buf_text(buf), (wanted)); \
        hl_buf_free(buf);                                \
    } while (0)

/* Setup and teardown for tests whose state is an hl_storage on a new, empty folder. */
int make_scratch_storage(void **state);
int remove_scratch_storage(void **state);

#define storage_test(name) cmocka_unit_test_setup_teardown(name, make_scratch_storage, remove_scratch_storage)

#endif
