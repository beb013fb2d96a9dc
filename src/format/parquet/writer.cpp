/* libparquet frames the pages that chunk.c fills, and writes the footer. */

#include <utility>

#include <arrow/memory_pool.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include "format/parquet/bridge.hpp"
#include "format/parquet/series.hpp"
#include "format/parquet/statistics.hpp"
#include "format/parquet/write_schema.hpp"

extern "C" {
#include "columns/uniform.h"
}

using hoodlet::check;
using hoodlet::PagePacker;
using parquet::Compression;
using parquet::Encoding;

namespace
{

constexpr std::string_view record_key_name = "_hoodie_record_key";
constexpr size_t dictionary_bytes = HL_MIB;
constexpr size_t longest_statistic = 4096;
/* Higher levels of gzip take several times as long, for a few percent. */
constexpr int gzip_level = 1;
/* Each takes a megabyte or two. */
constexpr size_t most_helpers = 3;
/* Fewer are encoded before another thread has woken. */
constexpr size_t values_worth_sharing = 16384;

/* Gathers small writes, so that a small file takes one. */
class Sink final : public arrow::io::OutputStream
{
  public:
    hl_error error{};

    explicit Sink(hl_output *to) : output(to)
    {
    }

    arrow::Status Write(const void *data, int64_t size) override
    {
        position += size;
        bool is_small = static_cast<size_t>(size) < gathered_bytes;
        if (is_small)
            gathered.append(static_cast<const char *>(data), size);
        if (!is_small || gathered.size() >= gathered_bytes)
            ARROW_RETURN_NOT_OK(Flush());
        return is_small ? arrow::Status::OK() : send(hl_view_at(data, size));
    }

    arrow::Status Flush() override
    {
        arrow::Status status = send(hl_view_at(gathered.data(), gathered.size()));
        gathered.clear();
        return status;
    }

    arrow::Status Close() override
    {
        return Flush();
    }

    arrow::Result<int64_t> Tell() const override
    {
        return position;
    }

    bool closed() const override
    {
        return false;
    }

  private:
    static constexpr size_t gathered_bytes = 32 * HL_KIB;
    hl_output *output;
    std::string gathered;
    int64_t position = 0;

    arrow::Status send(hl_view bytes)
    {
        if (bytes.size && output->write(output, bytes, &error) != HL_OK)
            return arrow::Status::IOError(error.message);
        return arrow::Status::OK();
    }
};

struct Column {
    hl_chunk chunk;
    hoodlet::ColumnHabits habits;
    std::vector<hoodlet::PackedPage> pages; /* Held until their row group ends. */
    size_t page_bytes;

    void end_page(PagePacker &packer)
    {
        if (!hl_chunk_page_levels(&chunk))
            return;
        pages.push_back(packer.pack(&chunk, &habits.of_values, &habits.of_indices));
        page_bytes += pages.back().size;
    }
};

/* Whether these rows would make the same pages of both. */
bool are_alike(const Column &first, const Column &second, const hl_batch *rows)
{
    const hl_leaf *a = first.chunk.leaf;
    const hl_leaf *b = second.chunk.leaf;
    return a->path.count == 1 && b->path.count == 1 && a->max_definition == b->max_definition &&
           hl_columns_are_same_strings(hl_leaf_column(a, rows), hl_leaf_column(b, rows));
}

bool find_codec(std::string_view name, Compression::type *out)
{
    static constexpr std::pair<std::string_view, Compression::type> codecs[] = {
        {"zstd", Compression::ZSTD},      {"snappy", Compression::SNAPPY},     {"gzip", Compression::GZIP},
        {"lz4", Compression::LZ4_HADOOP}, {"none", Compression::UNCOMPRESSED},
    };
    for (const auto &[known, codec] : codecs) {
        *out = codec;
        if (known == name)
            return true;
    }
    return false;
}

parquet::EncodedStatistics statistics_of(const hl_chunk &chunk)
{
    parquet::EncodedStatistics statistics;
    statistics.set_null_count(static_cast<int64_t>(chunk.level_count - chunk.value_count));
    statistics.set_is_signed(!hl_type_is_bytes(chunk.leaf->field->type));
    const hl_plain_range &range = chunk.range;
    /* Readers would take bounds that leave a NaN out for the whole truth. */
    if (range.has_values && !range.has_nan && HL_MAX(range.min.size, range.max.size) <= longest_statistic)
        statistics.set_min({range.min.data, range.min.size}).set_max({range.max.data, range.max.size});
    return statistics;
}

} // namespace

struct hl_parquet_writer {
    std::shared_ptr<Sink> sink;
    size_t row_group_bytes = 0;
    Compression::type codec_type = Compression::UNCOMPRESSED;
    arrow::util::CodecOptions codec_options;
    hl_pool *pool = nullptr;
    size_t expected_rows = 0;
    hl_parquet_series own_series;
    hl_parquet_series *series = &own_series;
    parquet::SchemaDescriptor schema;
    std::unique_ptr<parquet::FileMetaDataBuilder> metadata;
    std::unique_ptr<parquet::FileMetaData> finished;
    hl_leaves leaves{};
    std::vector<Column> columns;
    size_t group_rows = 0;
    bool is_usable = true;
    /* The record key, and the column that it came from. While the two are alike, the first's chunk serves for both. */
    Column *key = nullptr;
    Column *twin = nullptr;
    bool has_rows = false;
    Column *counter = nullptr; /* It numbers the rows, */
    std::string counter_prefix;
    size_t counted_rows = 0; /* and has pages for these. */
    size_t file_rows = 0;

    hl_parquet_writer() = default;
    hl_parquet_writer(const hl_parquet_writer &) = delete;
    hl_parquet_writer &operator=(const hl_parquet_writer &) = delete;

    ~hl_parquet_writer()
    {
        for (Column &column : columns)
            hl_chunk_free(&column.chunk);
        for (size_t i = 0; i < leaves.count; i++)
            hl_vec_free(&leaves.items[i].path);
        hl_vec_free(&leaves);
    }

    hl_chunk make_chunk(const hl_leaf *leaf) const
    {
        return hl_chunk_make(leaf, codec_type == Compression::LZ4_HADOOP ? hoodlet::lz4_block_bytes : dictionary_bytes,
                             expected_rows);
    }

    void open(const hl_field &fields)
    {
        schema.Init(hoodlet::to_parquet_schema(fields));
        parquet::WriterProperties::Builder properties;
        properties.version(parquet::ParquetVersion::PARQUET_1_0)
            ->memory_pool(arrow::system_memory_pool())
            ->compression(codec_type)
            ->created_by(std::string(hoodlet::created_by_prefix) + HOODLET_VERSION);
        metadata = parquet::FileMetaDataBuilder::Make(&schema, properties.build());

        if (codec_type == Compression::GZIP)
            codec_options.compression_level = gzip_level;
        hl_leaves_of(&fields, &leaves);
        for (const hoodlet::ColumnHabits &habits : series->recall_habits(leaves.count))
            columns.push_back({make_chunk(&leaves.items[columns.size()]), habits, {}, 0});
        check(sink->Write(parquet::kParquetMagic, sizeof parquet::kParquetMagic));
    }

    /* Threads that have nothing else to do take some of the columns, which have `rows` to work on. */
    template <typename Work> hl_status for_each_column(size_t rows, hl_error *err, Work work)
    {
        auto task = [&](size_t index, hl_error *failure) {
            return hoodlet::guard({}, HL_UNSUPPORTED, failure, [&] {
                std::unique_ptr<PagePacker> packer = series->borrow_packer(codec_type, codec_options);
                hl_status status = &columns[index] == twin ? HL_OK : work(columns[index], *packer, failure);
                series->return_packer(std::move(packer));
                return status;
            });
        };
        auto call = [](void *context, size_t index, hl_error *failure) {
            return (*static_cast<decltype(task) *>(context))(index, failure);
        };
        if (pool && rows * columns.size() >= values_worth_sharing)
            return hl_pool_run_among_idle(pool, most_helpers, columns.size(), call, &task, err);
        hl_status status = HL_OK;
        for (size_t i = 0; status == HL_OK && i < columns.size(); i++)
            status = task(i, err);
        return status;
    }

    hl_status end_pages(hl_error *err)
    {
        return for_each_column(group_rows, err, [&](Column &column, PagePacker &packer, hl_error *) {
            if (&column == counter)
                series->counter_pages.append(counter_prefix, std::exchange(counted_rows, file_rows), file_rows, packer,
                                             &column.chunk, &column.pages);
            column.end_page(packer);
            return HL_OK;
        });
    }

    /* Returns its size before compression. */
    int64_t write_chunk(Column &column, parquet::ColumnChunkMetaDataBuilder *chunk_metadata)
    {
        hl_chunk &chunk = column.chunk;
        hl_chunk_end(&chunk);
        /* Our zstd frames have a checksum that is cheaper than a page's CRC, but libparquet packs the dictionary. */
        bool needs_crc = codec_type != Compression::ZSTD || chunk.needs_dictionary || &column == counter;
        auto pages = parquet::PageWriter::Open(sink, codec_type, chunk_metadata, -1, -1, arrow::system_memory_pool(),
                                               false, nullptr, nullptr, needs_crc, nullptr, nullptr, codec_options);
        int64_t size = 0;
        if (chunk.needs_dictionary) {
            const hl_buf &plain = chunk.dictionary.plain;
            size +=
                pages->WriteDictionaryPage({arrow::Buffer::Wrap(plain.data, plain.size),
                                            static_cast<int32_t>(chunk.dictionary.count), Encoding::PLAIN_DICTIONARY});
        }
        for (const hoodlet::PackedPage &page : column.pages)
            size += pages->WriteDataPage(
                parquet::DataPageV1(arrow::Buffer::Wrap(page.bytes.get(), page.size), static_cast<int32_t>(page.levels),
                                    page.encoding, Encoding::RLE, Encoding::RLE, static_cast<int64_t>(page.raw_size)));
        chunk_metadata->SetStatistics(statistics_of(chunk));
        pages->Close(chunk.needs_dictionary, chunk.needs_dictionary && chunk.is_plain);
        return size;
    }

    hl_status end_group(hl_error *err)
    {
        hl_status status = group_rows ? end_pages(err) : HL_OK;
        if (status != HL_OK || !group_rows)
            return status;
        parquet::RowGroupMetaDataBuilder *group = metadata->AppendRowGroup();
        int64_t size = 0;
        for (Column &column : columns)
            size += write_chunk(&column == twin ? *key : column, group->NextColumnChunk());
        for (Column &column : columns) {
            column.pages.clear();
            column.page_bytes = 0;
            hl_chunk_free(&column.chunk);
            column.chunk = make_chunk(column.chunk.leaf);
        }
        group->set_num_rows(static_cast<int64_t>(group_rows));
        group->Finish(size);
        group_rows = 0;
        return HL_OK;
    }

    size_t memory() const
    {
        size_t bytes = 0;
        for (const Column &column : columns)
            bytes += column.page_bytes + hl_chunk_memory(&column.chunk);
        return bytes;
    }

    hl_status follow_twin(const hl_batch *rows, hl_error *err)
    {
        for (Column &column : columns) {
            if (!has_rows && key && !twin && &column != counter && are_alike(*key, column, rows))
                twin = &column;
            if (column.chunk.leaf->field->name == record_key_name && !key)
                key = &column;
        }
        has_rows = true;
        if (!twin || are_alike(*key, *twin, rows))
            return HL_OK;
        hl_status status = end_group(err);
        twin = nullptr;
        return status;
    }

    hl_status add(const hl_batch *rows, size_t start, size_t count, hl_error *err)
    {
        hl_status status = for_each_column(count, err, [&](Column &column, PagePacker &packer, hl_error *failure) {
            if (&column == counter)
                return HL_OK;
            hl_status added = hl_chunk_add(&column.chunk, rows, start, count, &packer.chunk_scratch, failure);
            if (added == HL_OK && hl_chunk_page_is_full(&column.chunk))
                column.end_page(packer);
            return added;
        });
        group_rows += count;
        file_rows += count;
        if (status != HL_OK || memory() < row_group_bytes)
            return status;
        /* With many columns, it is the open pages that take the room. */
        status = end_pages(err);
        return status == HL_OK && memory() >= row_group_bytes / 4 * 3 ? end_group(err) : status;
    }

    void write_footer(const hl_properties *footer)
    {
        auto keys = std::make_shared<arrow::KeyValueMetadata>();
        for (size_t i = 0; footer && i < footer->count; i++)
            keys->Append(footer->items[i].key, footer->items[i].value);
        finished = metadata->Finish(keys);
        parquet::WriteFileMetaData(*finished, sink.get());
        check(sink->Close());
    }

    void pass_habits_on()
    {
        std::vector<hoodlet::ColumnHabits> habits;
        habits.reserve(columns.size());
        for (const Column &column : columns)
            habits.push_back(column.habits);
        series->keep_habits(std::move(habits));
    }

    /* Columns may be left with different rows by a failure, so nothing more is written after one. */
    template <typename Work> hl_status attempt(hl_error *err, Work work)
    {
        if (!is_usable)
            return hl_fail(err, HL_IO, "the Parquet file cannot be written after an earlier failure");
        hl_status status = hoodlet::guard(sink->error, HL_UNSUPPORTED, err, work);
        is_usable = status == HL_OK;
        return status;
    }
};

hl_status hl_parquet_writer_open(hl_output *output, const hl_field *schema, const hl_parquet_settings *settings,
                                 hl_parquet_writer **out, hl_error *err)
{
    *out = nullptr;
    return hoodlet::guard({}, HL_UNSUPPORTED, err, [&] {
        auto writer = std::make_unique<hl_parquet_writer>();
        if (!find_codec(settings->codec, &writer->codec_type))
            return hl_fail(err, HL_BAD_OPTION, "Parquet codec '%s' is not one of zstd, snappy, gzip, lz4 and none",
                           settings->codec);
        writer->sink = std::make_shared<Sink>(output);
        writer->row_group_bytes = settings->row_group_bytes;
        writer->pool = settings->pool;
        writer->expected_rows = settings->expected_rows;
        if (settings->series)
            writer->series = settings->series;
        writer->open(*schema);
        *out = writer.release();
        return HL_OK;
    });
}

void hl_parquet_writer_number_rows(hl_parquet_writer *writer, size_t column, const char *prefix)
{
    for (Column &candidate : writer->columns)
        if (candidate.chunk.leaf->path.items[0] == column)
            writer->counter = &candidate;
    HL_ASSERT(!writer->has_rows && writer->counter && writer->counter->chunk.leaf->path.count == 1);
    writer->counter_prefix = prefix;
}

hl_status hl_parquet_writer_add(hl_parquet_writer *writer, const hl_batch *rows, hl_error *err)
{
    return writer->attempt(err, [&] {
        hl_status status = rows->length ? writer->follow_twin(rows, err) : HL_OK;
        for (size_t start = 0; status == HL_OK && start < rows->length; start += HL_BATCH_ROWS)
            status = writer->add(rows, start, std::min<size_t>(rows->length - start, HL_BATCH_ROWS), err);
        return status;
    });
}

hl_status hl_parquet_writer_finish(hl_parquet_writer *writer, const hl_properties *footer, hl_error *err)
{
    return writer->attempt(err, [&] {
        hl_status status = writer->end_group(err);
        if (status == HL_OK)
            writer->write_footer(footer);
        writer->pass_habits_on();
        return status;
    });
}

bool hl_parquet_writer_summarize(const hl_parquet_writer *writer, const char *name, const hl_field *field,
                                 hl_summary *out)
{
    return hoodlet::summarize(*writer->finished, name, *field, out);
}

void hl_parquet_writer_free(hl_parquet_writer *writer)
{
    delete writer;
}
