// The `quant_spec` of FULLY_CONNECTED: a FlexBuffers map that names how its weights are quantized.

#include <flatbuffers/flexbuffers.h>

#include "model/source.h"

namespace twite {

Result<TfLiteFullyConnectedWeightsFormat> read_quant_spec(std::span<const uint8_t> stored) {
  // A copy, because FlexBuffers loads values at their natural alignment.
  const std::vector<uint8_t> bytes(stored.begin(), stored.end());
  std::vector<uint8_t> visited;  // Keeps the work linear where values are shared.
  TWITE_REQUIRE(flexbuffers::VerifyBuffer(bytes.data(), bytes.size(), &visited) &&
                    flexbuffers::GetRoot(bytes).IsMap(),
                "its quant_spec is not a sound FlexBuffers map");
  const flexbuffers::Map map = flexbuffers::GetRoot(bytes).AsMap();
  const std::string spec = map["spec"].AsString().str();
  TWITE_SUPPORT_ONLY(spec == "cint2_fp32_int4_e8m0_drq",
                     "it has the quant_spec '{}', which this version of twite does not know", spec);
  for (size_t i = 0; i < map.size(); ++i) {
    // The dilation tunes how LiteRT rounds the input to 4 bits. Here the input stays as it is.
    const std::string_view key = map.Keys()[i].AsKey();
    TWITE_SUPPORT_ONLY(key == "spec" || key == "act_dilation",
                       "its quant_spec has the key '{}', which this version of twite does not know",
                       key);
  }
  return kTwiteFullyConnectedWeightsFormatCenteredInt2;
}

}  // namespace twite
