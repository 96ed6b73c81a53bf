#include "entry.hpp"

#include <algorithm>
#include <cstring>

cl_icd_dispatch below, own;

extern "C" cl_int clGetLayerInfo(cl_layer_info param_name, size_t /*param_value_size*/, void* param_value,
                                 size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (param_value != nullptr) *static_cast<cl_layer_api_version*>(param_value) = CL_LAYER_API_VERSION_100;
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

extern "C" cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                              const cl_icd_dispatch** layer_dispatch_ret) {
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof(below) / sizeof(void*));
  std::memcpy(&below, target_dispatch, *num_entries_ret * sizeof(void*));
  own = below;
  replace_calls();
  *layer_dispatch_ret = &own;
  return CL_SUCCESS;
}
