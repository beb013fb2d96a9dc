#include "services/verify_checkup.h"

hl_finding *hl_checkup_add(hl_checkup *checkup, hl_severity severity, const char *check, const char *partition,
                           char *message)
{
    hl_vec_push(&checkup->findings, (hl_finding){severity, check, hl_text_copy(partition), message});
    return &checkup->findings.items[checkup->findings.count - 1];
}

/* No command is given: the one that there is gives up data. */
void hl_checkup_add_lost_file(hl_checkup *checkup, const char *partition, bool is_missing, const char *message)
{
    hl_finding *finding = hl_checkup_add(checkup, HL_DAMAGE, is_missing ? "missing-file" : "damaged-file", partition,
                                         hl_text_copy(message));
    finding->advice = hl_format("Copy the file back from a backup. Without one, go back to a commit from before it was "
                                "written, with hoodlet restore %s INSTANT, and load the later data again.",
                                checkup->shell_location);
}

void hl_finding_mend_with(const hl_checkup *checkup, hl_finding *finding, char *command)
{
    if (!checkup->obstacle) {
        finding->command = command;
        return;
    }
    free(command);
    free(finding->advice);
    finding->advice =
        hl_format("Mend it with the engine that writes the table, as Hoodlet cannot: %s", checkup->obstacle);
}

void hl_finding_free(hl_finding *finding)
{
    free(finding->partition);
    free(finding->message);
    free(finding->command);
    free(finding->advice);
}

char *hl_shell_word(const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@,+";
    if (*text && !text[strspn(text, plain)])
        return hl_text_copy(text);
    hl_buf word = {0};
    hl_buf_append_byte(&word, '\'');
    for (; *text; text++)
        hl_buf_append_view(&word, *text == '\'' ? hl_view_of("'\\''") : hl_view_at(text, 1));
    hl_buf_append_byte(&word, '\'');
    return hl_buf_take_text(&word);
}

char *hl_partition_phrase(const char *partition)
{
    return partition && *partition ? hl_format("partition '%s'", partition) : hl_text_copy("the table");
}

size_t hl_checkup_partition_size(const hl_checkup *checkup, size_t first)
{
    const hl_file_slice *slices = checkup->slices.items;
    size_t end = first;
    while (end < checkup->slices.count && strcmp(slices[end].partition, slices[first].partition) == 0)
        end++;
    return end - first;
}
