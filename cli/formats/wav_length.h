#pragma once

#include <string>

namespace twite::cli {

// Makes the header of a WAV file state the true size of its sound. libsndfile trusts the header,
// but a recorder that is stopped, or that writes to a pipe, never gets to correct it. Throws if the
// file is cut off.
void correct_wav_length(std::string& file);

}  // namespace twite::cli
