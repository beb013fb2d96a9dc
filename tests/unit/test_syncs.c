/* The local disk syncs what storage.h calls durable, in an order that a power cut cannot spoil. The simulation's disk
 * assumes just these. */

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "support/check.h"

static const char *root;
static const char *watched; /* A path under the root. */
static hl_buf synced;

/* Adds the path under the root, and a `+` if the watched one exists by then. */
static int note(int fd)
{
    char link[32];
    char path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    assert_true(readlink(link, path, sizeof path - 1) > 0 && hl_text_starts_with(path, root));
    const char *name = strstr(path, HL_DRAFTS_DIR "/") ? "draft" : path + strlen(root);
    char *full = hl_path_join(root, watched);
    if (!strstr(name, ".hoodie"))
        hl_buf_printf(&synced, "%s%s ", *name ? name : "/", access(full, F_OK) == 0 ? "+" : "");
    free(full);
    return 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved. */
int fsync(int fd)
{
    return note(fd);
}

int fdatasync(int fd)
{
    return note(fd);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void content_is_synced_before_its_name_and_names_before_the_answer(void **state)
{
    hl_storage *storage = *state;
    const hl_storage_ops *ops = storage->ops;
    root = storage->location;
    watched = "a/commit";
    assert_ok(ops->make_folder(storage, HL_DRAFTS_DIR, &test_err));
    hl_buf_free(&synced);

    assert_ok(ops->create(storage, watched, hl_view_of("x"), &test_err));
    assert_text(&synced, "draft / /a+ ");
    assert_ok(ops->replace(storage, watched, hl_view_of("y"), &test_err));
    assert_text(&synced, "draft+ /a+ ");
    assert_ok(ops->remove(storage, watched, &test_err));
    assert_text(&synced, "/a ");
    assert_ok(ops->remove(storage, watched, &test_err));
    assert_text(&synced, "/a ");
    assert_ok(ops->create(storage, watched, (hl_view){0}, &test_err));
    assert_text(&synced, "/a+ ");

    hl_output *output;
    assert_ok(ops->begin(storage, "a/b/data", &output, &test_err));
    assert_ok(output->write(output, hl_view_of("z"), &test_err));
    assert_ok(output->finish(output, &test_err));
    hl_output_close(output);
    assert_text(&synced, "/a+ /a/b/data+ /a/b+ ");
    assert_ok(hl_storage_move(storage, "a/b/data", "a/moved", &test_err));
    assert_text(&synced, "/+ /a+ ");
    assert_ok(hl_storage_erase_tree(storage, "a", &test_err));
    assert_text(&synced, "/ ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        storage_test(content_is_synced_before_its_name_and_names_before_the_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
