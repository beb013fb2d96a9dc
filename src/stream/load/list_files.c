#include <sys/stat.h>

#include "base/options.h"
#include "storage/local.h"
#include "stream/load/run.h"

/* A folder of dead letters stands for its files, whose names sort by commit. */
static hl_status add_paths(const char *path, const hl_options *options, hl_names *out, hl_error *err)
{
    struct stat info;
    if (!hl_options_is(options, "format", "dead-letters") || stat(path, &info) != 0 || !S_ISDIR(info.st_mode)) {
        hl_names_add(out, path);
        return HL_OK;
    }
    hl_storage *folder = NULL;
    hl_entries entries = {0};
    size_t before = out->count;
    hl_status status = hl_local_storage_open(path, NULL, &folder, err);
    if (status == HL_OK)
        status = folder->ops->list(folder, "", &entries, err);
    for (size_t i = 0; i < entries.count; i++)
        if (hl_text_ends_with(entries.items[i].name, ".jsonl"))
            hl_vec_push(out, hl_path_join(path, entries.items[i].name));
    hl_entries_free(&entries);
    hl_storage_free(folder);
    return status == HL_OK && out->count == before ? hl_fail(err, HL_NOT_FOUND, "%s holds no dead letters", path)
                                                   : status;
}

/* From here on the run's format is that of the messages inside the letters. */
static hl_status take_message_format(hl_load *load, hl_error *err)
{
    char *format = hl_text_copy(hl_options_get(load->options, "message-format"));
    hl_status status = HL_OK;
    for (size_t i = 0; status == HL_OK && !hl_options_get(load->options, "message-format") && i < load->files.count;
         i++) {
        char *own;
        status = hl_dead_letters_format(&load->files.items[i], &own, err);
        if (status == HL_OK && own && format && strcmp(own, format) != 0)
            status = hl_fail(err, HL_BAD_INPUT,
                             "its messages are %s and earlier ones %s; load them one format at a time", own, format);
        if (status != HL_OK)
            hl_load_file_blame(&load->files.items[i], err);
        if (format)
            free(own);
        else
            format = own;
    }
    if (status == HL_OK)
        status = hl_options_set(load->options, "format", format ? format : "json", err);
    free(format);
    return status;
}

hl_status hl_load_list_files(hl_load *load, const char *const *paths, size_t count, hl_error *err)
{
    bool has_work = count || hl_options_get(load->options, "partitions");
    hl_status status = has_work ? HL_OK : hl_fail(err, HL_BAD_OPTION, "there is no file to write");
    for (size_t i = 0; status == HL_OK && i < count; i++)
        status = add_paths(paths[i], load->options, &load->paths, err);
    size_t standard_inputs = 0;
    for (size_t i = 0; status == HL_OK && i < load->paths.count; i++) {
        hl_load_file file;
        status = hl_load_file_init(load->paths.items[i], load->options, &file, err);
        hl_vec_push(&load->files, file);
        if (!file.path && standard_inputs++)
            status = hl_fail(err, HL_BAD_OPTION, "standard input can be read only once");
        if (status == HL_OK && hl_load_file_is_typed(&file) && hl_options_get(load->options, "dead-letters"))
            status = hl_fail(err, HL_BAD_OPTION,
                             "--dead-letters keeps messages and lines of text, and %s has neither; leave its bad rows "
                             "out with --sql",
                             file.name);
    }
    return status == HL_OK && hl_options_is(load->options, "format", "dead-letters") ? take_message_format(load, err)
                                                                                     : status;
}
