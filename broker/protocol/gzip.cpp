#include "broker/protocol/gzip.h"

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
  const Error too_large{Failure::too_large,
                        fmt::format("gzip data unpacks to more than {} bytes", size_max)};
  if (bytes.size() > std::numeric_limits<uInt>::max()) {
    return too_large;
  }
  z_stream stream{};
  const int opened = inflateInit2(&stream, gzip_window_bits);
  CUVEE_ASSERT(opened == Z_OK, "zlib takes its own defaults");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  stream.next_in = as_zlib_bytes(bytes);
  stream.avail_in = static_cast<uInt>(bytes.size());

  std::string plain;
  std::string piece(std::size_t{1} << 16, '\0');
  while (true) {
    stream.next_out = as_zlib_bytes(piece);
    stream.avail_out = static_cast<uInt>(piece.size());
    const int outcome = inflate(&stream, Z_NO_FLUSH);
    if (outcome != Z_OK && outcome != Z_STREAM_END) {
      return invalid(fmt::format("gzip data is damaged: {}",
                                 stream.msg != nullptr ? stream.msg : "it ends early"));
    }
    plain.append(piece, 0, piece.size() - stream.avail_out);
    if (plain.size() > size_max) {
      return too_large;
    }
    if (outcome == Z_STREAM_END) {
      if (stream.avail_in == 0) {
        return plain;
      }
      inflateReset(&stream);  // Files that were joined with cat are one member each.
    }
  }
}

}  // namespace cuvee
