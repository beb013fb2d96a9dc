#include "write/metadata/notes.h"

void hl_notes_init(hl_notes *notes, size_t byte_limit)
{
    *notes = (hl_notes){.byte_limit = byte_limit};
    pthread_mutex_init(&notes->lock, NULL);
}

static void free_note(hl_file_note *note)
{
    if (!note)
        return;
    hl_summaries_free(note->summaries, note->summary_count);
    hl_file_slice_free(&note->previous);
    free(note);
}

static size_t weigh(const hl_file_note *note)
{
    size_t bytes = (note->previous.logs.count + 2) * sizeof *note;
    for (size_t i = 0; note->summaries && i < note->summary_count; i++)
        bytes += sizeof(hl_summary) + note->summaries[i].min_bytes.capacity + note->summaries[i].max_bytes.capacity;
    return bytes;
}

void hl_notes_add(const hl_note_request *request, const hl_write_stat *stat, hl_summary *summaries)
{
    hl_notes *notes = request->notes;
    hl_file_note *note = hl_new(hl_file_note);
    *note = (hl_file_note){request->edition, summaries, request->columns.paths.count};
    if (request->wants_previous && stat->previous && stat->name[0] != '.')
        note->previous = hl_file_slice_copy(stat->previous);
    char *path = hl_path_join(stat->partition, stat->name);

    pthread_mutex_lock(&notes->lock);
    /* A second try at a compaction gives its files the same names. */
    if (notes->bytes < notes->byte_limit || hl_intern_find(&notes->paths, hl_view_of(path)) >= 0) {
        size_t number = hl_intern_add(&notes->paths, hl_view_of(path));
        if (number == notes->notes.count)
            hl_vec_push(&notes->notes, NULL);
        hl_file_note *earlier = notes->notes.items[number];
        notes->notes.items[number] = note;
        notes->bytes += weigh(note);
        note = earlier;
    }
    pthread_mutex_unlock(&notes->lock);
    free_note(note);
    free(path);
}

const hl_file_note *hl_notes_find(hl_notes *notes, const char *partition, const char *name)
{
    char *path = hl_path_join(partition, name);
    pthread_mutex_lock(&notes->lock);
    ptrdiff_t number = hl_intern_find(&notes->paths, hl_view_of(path));
    const hl_file_note *note = number < 0 ? NULL : notes->notes.items[number];
    pthread_mutex_unlock(&notes->lock);
    free(path);
    return note;
}

void hl_notes_tidy(hl_notes *notes, bool are_needed)
{
    pthread_mutex_lock(&notes->lock);
    if (!are_needed || notes->bytes > notes->byte_limit / 2) {
        for (size_t i = 0; i < notes->notes.count; i++)
            free_note(notes->notes.items[i]);
        hl_vec_free(&notes->notes);
        hl_intern_free(&notes->paths);
        notes->bytes = 0;
    }
    pthread_mutex_unlock(&notes->lock);
}

void hl_notes_free(hl_notes *notes)
{
    hl_notes_tidy(notes, false);
    pthread_mutex_destroy(&notes->lock);
}
