#pragma once

// The version of the file format.
#define TFLITE_SCHEMA_VERSION (3)

// The release of TensorFlow Lite whose API twite offers.
#define TFLITE_VERSION_STRING "2.19.0"
#define TFLITE_EXTENSION_APIS_VERSION_STRING TFLITE_VERSION_STRING
