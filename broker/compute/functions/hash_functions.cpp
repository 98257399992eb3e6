#include <nettle/nettle-meta.h>

#include <vector>

#include "broker/compute/functions/row_function.h"

namespace cuvee {
namespace {

template <const nettle_hash& Hash>
Cell hexadecimal_digest(const Row& in) {
  std::vector<std::uint64_t> context(Hash.context_size / sizeof(std::uint64_t) + 1);
  std::string digest(Hash.digest_size, 0);
  Hash.init(context.data());
  Hash.update(context.data(), in.text(0).size(),
              reinterpret_cast<const std::uint8_t*>(in.text(0).data()));
  Hash.digest(context.data(), digest.size(), reinterpret_cast<std::uint8_t*>(digest.data()));
  return Value::string(to_hex(digest));
}

}  // namespace

std::span<const Function> hash_functions() {
  static constexpr Function functions[] = {
      by_row("md5", "y>s", "(bytes) In hexadecimal. For text, use `md5(toUtf8(text))`.",
             hexadecimal_digest<nettle_md5>),
      by_row("sha", "y>s", "(bytes) SHA-1.", hexadecimal_digest<nettle_sha1>),
      by_row("sha224", "y>s", "(bytes) SHA3-224, as in Pinot.",
             hexadecimal_digest<nettle_sha3_224>),
      by_row("sha256", "y>s", "(bytes)", hexadecimal_digest<nettle_sha256>),
      by_row("sha512", "y>s", "(bytes)", hexadecimal_digest<nettle_sha512>),
  };
  return functions;
}

}  // namespace cuvee
