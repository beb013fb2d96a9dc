#ifndef HL_FORMAT_PARQUET_SOURCE_HPP
#define HL_FORMAT_PARQUET_SOURCE_HPP

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>

#include "format/parquet.h"

namespace hoodlet
{

/* An hl_input as libparquet wants a file. It reads only at given positions. */
class Source final : public arrow::io::RandomAccessFile
{
  public:
    hl_error error{};

    explicit Source(hl_input *from) : input(from)
    {
    }

    ~Source() override
    {
        hl_buf_free(&whole);
    }

    Source(const Source &) = delete;
    Source &operator=(const Source &) = delete;

    arrow::Result<int64_t> ReadAt(int64_t position, int64_t size, bool /*may_be_short*/, void *out) override
    {
        ARROW_RETURN_NOT_OK(check_range(position, size));
        hl_status status = HL_OK;
        if (input->size > small_file_bytes)
            status = hl_input_read(input, position, out, size, &error);
        else if (!whole.size)
            status = hl_input_append(input, 0, input->size, &whole, &error);
        if (status != HL_OK)
            return arrow::Status::IOError(error.message);
        if (whole.size)
            memcpy(out, whole.data + position, size);
        return size;
    }

    arrow::Result<int64_t> ReadAt(int64_t position, int64_t size, void *out) override
    {
        return ReadAt(position, size, false, out);
    }

    arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t size, bool /*may_be_short*/) override
    {
        ARROW_RETURN_NOT_OK(check_range(position, size));
        ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer,
                              arrow::AllocateBuffer(size, arrow::system_memory_pool()));
        ARROW_RETURN_NOT_OK(ReadAt(position, size, buffer->mutable_data()));
        return buffer;
    }

    arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t size) override
    {
        return ReadAt(position, size, false);
    }

    arrow::Result<int64_t> GetSize() override
    {
        return static_cast<int64_t>(input->size);
    }

    arrow::Result<int64_t> Read(int64_t /*size*/, void * /*out*/) override
    {
        return has_no_position();
    }

    arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t /*size*/) override
    {
        return has_no_position();
    }

    arrow::Status Seek(int64_t /*position*/) override
    {
        return has_no_position();
    }

    arrow::Result<int64_t> Tell() const override
    {
        return has_no_position();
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
    /* Such a file is fetched in one request, not one for each column. */
    static constexpr uint64_t small_file_bytes = 512 * HL_KIB;
    hl_input *input;
    hl_buf whole{};

    static arrow::Status has_no_position()
    {
        return arrow::Status::NotImplemented("the file has no current position");
    }

    arrow::Status check_range(int64_t position, int64_t size) const
    {
        if (position < 0 || size < 0 || static_cast<uint64_t>(position) + static_cast<uint64_t>(size) > input->size)
            return arrow::Status::IOError("it refers to bytes past its end");
        return arrow::Status::OK();
    }
};

} // namespace hoodlet

#endif
