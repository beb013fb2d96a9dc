#include "columns/arrow_slices.h"

#include <stdatomic.h>

#include "base/memory.h"

typedef struct hl_shared_array {
    atomic_size_t users;
    struct ArrowArray array;
} shared_array;

static void let_go(shared_array *whole)
{
    if (!whole || --whole->users)
        return;
    whole->array.release(&whole->array);
    free(whole);
}

static void free_part(struct ArrowArray *part)
{
    if (part && part->release)
        part->release(part);
    free(part);
}

static void release_view(struct ArrowArray *view)
{
    for (int64_t i = 0; i < view->n_children; i++)
        free_part(view->children[i]);
    free((void *)view->children);
    free_part(view->dictionary);
    let_go(view->private_data);
    view->release = NULL;
}

/* Every part keeps the whole alive by itself, since a consumer may move it out. */
static struct ArrowArray *view_of(shared_array *whole, const struct ArrowArray *part)
{
    struct ArrowArray *view = hl_new(struct ArrowArray);
    *view = *part;
    view->release = release_view;
    view->private_data = whole;
    whole->users++;
    view->children = part->n_children ? (struct ArrowArray **)hl_alloc((size_t)part->n_children, sizeof(void *)) : NULL;
    for (int64_t i = 0; i < part->n_children; i++)
        view->children[i] = view_of(whole, part->children[i]);
    view->dictionary = part->dictionary ? view_of(whole, part->dictionary) : NULL;
    return view;
}

void hl_arrow_slices_start(hl_arrow_slices *slices, struct ArrowArray *array)
{
    let_go(slices->whole);
    *slices = (hl_arrow_slices){.whole = hl_new(shared_array), .rows_left = (size_t)array->length};
    slices->whole->users = 1;
    slices->whole->array = *array;
    array->release = NULL;
}

void hl_arrow_slices_next(hl_arrow_slices *slices, size_t most_rows, struct ArrowArray *out)
{
    size_t count = HL_MIN(most_rows, slices->rows_left);
    struct ArrowArray *view = view_of(slices->whole, &slices->whole->array);
    *out = *view;
    free(view);
    out->offset += (int64_t)slices->position;
    out->length = (int64_t)count;
    out->null_count = out->null_count ? -1 : 0;
    slices->position += count;
    slices->rows_left -= count;
}

void hl_arrow_slices_free(hl_arrow_slices *slices)
{
    let_go(slices->whole);
    *slices = (hl_arrow_slices){0};
}
