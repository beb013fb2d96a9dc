#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>

#include "output/arrow_ipc.h"

extern "C" {
#include "columns/arrow.h"
}

namespace
{

/* libarrow's statuses cannot carry ours, so a failure of our own is left in `err`. */
arrow::Status passed_on(hl_status status)
{
    return status == HL_OK ? arrow::Status::OK() : arrow::Status::IOError("see the hl_error");
}

class OutputStream final : public arrow::io::OutputStream
{
  public:
    OutputStream(hl_output *target, hl_error *failure) : output(target), err(failure)
    {
    }

    using arrow::io::OutputStream::Write;

    arrow::Status Write(const void *data, int64_t size) override
    {
        return passed_on(output->write(output, hl_view_at(data, static_cast<size_t>(size)), err));
    }

    arrow::Result<int64_t> Tell() const override
    {
        return static_cast<int64_t>(output->size);
    }

    arrow::Status Close() override
    {
        return arrow::Status::OK();
    }

    bool closed() const override
    {
        return false;
    }

  private:
    hl_output *output;
    hl_error *err;
};

arrow::Status write_stream(hl_stream_reader *rows, hl_output *output, hl_error *err)
{
    ArrowSchema exported_schema;
    hl_field_export(&rows->schema, &exported_schema);
    ARROW_ASSIGN_OR_RAISE(auto schema, arrow::ImportSchema(&exported_schema));
    OutputStream stream(output, err);
    auto options = arrow::ipc::IpcWriteOptions::Defaults();
    options.use_threads = false;
    options.max_recursion_depth = 2 * HL_MAX_NESTING;
    ARROW_ASSIGN_OR_RAISE(auto writer, arrow::ipc::MakeStreamWriter(&stream, schema, options));
    for (;;) {
        hl_batch batch = {};
        ARROW_RETURN_NOT_OK(passed_on(hl_stream_reader_next(rows, &batch, err)));
        if (batch.length == 0)
            return writer->Close();
        ArrowArray exported;
        hl_column_export(&batch, &exported);
        ARROW_ASSIGN_OR_RAISE(auto imported, arrow::ImportRecordBatch(&exported, schema));
        ARROW_RETURN_NOT_OK(writer->WriteRecordBatch(*imported));
    }
}

} // namespace

hl_status hl_arrow_ipc_print(hl_stream_reader *rows, hl_output *output, hl_error *err)
{
    err->status = HL_OK;
    arrow::Status status = write_stream(rows, output, err);
    if (status.ok())
        return HL_OK;
    if (err->status != HL_OK)
        return err->status;
    return hl_fail(err, HL_UNSUPPORTED, "cannot write these rows as Arrow: %s", status.message().c_str());
}
