#include "services/service.h"

void hl_job_add_input(hl_job *job, const hl_service_request *request, const char *dir, const char *name, uint64_t size)
{
    job->inputs.files++;
    job->inputs.bytes += size;
    if (request->is_dry_run)
        hl_vec_push(&job->input_paths, hl_path_join(dir, name));
}

void hl_job_add_slice(hl_job *job, const hl_service_request *request, const hl_file_slice *slice)
{
    job->units++;
    if (slice->base.name)
        hl_job_add_input(job, request, slice->partition, slice->base.name, slice->base.size);
    for (size_t i = 0; i < slice->logs.count; i++)
        hl_job_add_input(job, request, slice->partition, slice->logs.items[i].name, slice->logs.items[i].size);
}

void hl_job_free(hl_job *job)
{
    if (!job)
        return;
    hl_names_free(&job->input_paths);
    job->destroy(job);
}
