#include "broker/base/gzip.h"

#include <fmt/core.h>
#include <zlib.h>

#include <limits>
#include <memory>

namespace cuvee {

namespace {

/// zlib's code for the largest window, with a gzip header.
constexpr int gzip_window_bits = MAX_WBITS + 16;

Bytef* as_zlib_bytes(std::string_view bytes) {
  return reinterpret_cast<Bytef*>(const_cast<char*>(bytes.begin()));
}

/// Data that inflates past this size is measured before it is kept, so that refusing it takes no
/// memory.
constexpr std::size_t unmeasured_size_max = 16 << 20;

/// Returns the inflated size. `plain` gets all the data if that size is at most `kept_max`.
Result<std::size_t> inflate_members(std::string_view bytes, std::size_t size_max,
                                    std::string& plain, std::size_t kept_max) {
  const Error too_large{Failure::too_large,
                        fmt::format("gzip data unpacks to more than {} MB", size_max >> 20)};
  if (bytes.size() > std::numeric_limits<uInt>::max()) {
    return too_large;
  }
  z_stream stream{};
  const int opened = inflateInit2(&stream, gzip_window_bits);
  CUVEE_ASSERT(opened == Z_OK, "zlib takes its own defaults");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  stream.next_in = as_zlib_bytes(bytes);
  stream.avail_in = static_cast<uInt>(bytes.size());

  std::size_t size = 0;
  std::string piece(std::size_t{1} << 16, '\0');
  while (true) {
    stream.next_out = as_zlib_bytes(piece);
    stream.avail_out = static_cast<uInt>(piece.size());
    const int outcome = inflate(&stream, Z_NO_FLUSH);
    if (outcome != Z_OK && outcome != Z_STREAM_END) {
      return invalid(fmt::format("gzip data is damaged: {}",
                                 stream.msg != nullptr ? stream.msg : "it ends early"));
    }
    size += piece.size() - stream.avail_out;
    if (size > size_max) {
      return too_large;
    }
    if (size <= kept_max) {
      plain.append(piece, 0, piece.size() - stream.avail_out);
    }
    if (outcome == Z_STREAM_END) {
      if (stream.avail_in == 0) {
        return size;
      }
      inflateReset(&stream);  // Files that were joined with cat are one member each.
    }
  }
}

}  // namespace

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

std::string gzip(std::string_view bytes) {
  z_stream stream{};
  const int opened = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, 8,
                                  Z_DEFAULT_STRATEGY);
  CUVEE_ASSERT(opened == Z_OK, "zlib takes its own defaults");
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = as_zlib_bytes(bytes);
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = as_zlib_bytes(packed);
  stream.avail_out = static_cast<uInt>(packed.size());
  const int outcome = deflate(&stream, Z_FINISH);
  CUVEE_ASSERT(outcome == Z_STREAM_END && stream.total_in == bytes.size(), "one call packs it all");
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

Result<std::string> gunzip(std::string_view bytes, std::size_t size_max) {
  std::string plain;
  CUVEE_ASSIGN(const std::size_t size,
               inflate_members(bytes, size_max, plain, unmeasured_size_max));
  if (size > unmeasured_size_max) {
    plain.clear();
    plain.reserve(size);
    CUVEE_TRY(inflate_members(bytes, size, plain, size));
  }
  return plain;
}

}  // namespace cuvee
