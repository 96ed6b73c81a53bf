#ifndef SINTER_SINTER_H
#define SINTER_SINTER_H

/* sinter for C99, and for any language that can call C. Link sinter::c. docs/c.md is the guide.
 *
 * A function that can fail returns a status. It then leaves a message for its thread, and makes no result.
 * Arrays are immutable, and threads may share them and generators. Later releases only add to this header. */

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(SINTER_BUILDING_C)
#define SINTER_API __declspec(dllexport)
#else
#define SINTER_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sinter_array sinter_array;
typedef struct sinter_generator sinter_generator;

typedef int32_t sinter_status;
enum {
  SINTER_OK,
  SINTER_VALUE_ERROR,    /* a null pointer, or a value that the function does not take */
  SINTER_TYPE_ERROR,     /* an unknown name, or an argument of the wrong kind or element type */
  SINTER_SHAPE_ERROR,    /* shapes that do not suit the function */
  SINTER_AXIS_ERROR,     /* an axis that the array does not have */
  SINTER_INDEX_ERROR,    /* an index outside the array */
  SINTER_OVERFLOW_ERROR, /* a number that its element type cannot hold */
  SINTER_LINALG_ERROR,   /* a singular or indefinite matrix */
  SINTER_DEVICE_ERROR,   /* no usable device, or a failure of its driver */
  SINTER_OUT_OF_MEMORY,
  SINTER_BUILD_ERROR, /* the driver refused a kernel */
  SINTER_FILE_ERROR,
  SINTER_INTERNAL_ERROR
};

/* A bool is a byte that is 0 or 1. A complex number is its real part, and then its imaginary one. */
typedef int32_t sinter_dtype;
enum {
  SINTER_BOOL,
  SINTER_INT8,
  SINTER_INT16,
  SINTER_INT32,
  SINTER_INT64,
  SINTER_UINT8,
  SINTER_UINT16,
  SINTER_UINT32,
  SINTER_UINT64,
  SINTER_FLOAT32,
  SINTER_FLOAT64,
  SINTER_FLOAT16,
  SINTER_COMPLEX64,
  SINTER_COMPLEX128
};

enum { SINTER_MAX_RANK = 16 };

/* What went wrong in this thread's latest call that failed. It lasts until the thread's next failure. */
SINTER_API const char* sinter_message(void);
SINTER_API const char* sinter_version(void);

/* Arrays */

/* Copies `bytes` of elements, in row-major order, to the current device. */
SINTER_API sinter_status sinter_array_from(sinter_dtype dtype, const int64_t* shape, size_t ndim, const void* data,
                                           size_t bytes, sinter_array** result);
/* Evaluates the array, and copies its elements into `data`, which must have just their size. */
SINTER_API sinter_status sinter_array_read(const sinter_array* array, void* data, size_t bytes);
SINTER_API sinter_status sinter_array_dtype(const sinter_array* array, sinter_dtype* dtype);
/* `shape` has room for SINTER_MAX_RANK extents. */
SINTER_API sinter_status sinter_array_shape(const sinter_array* array, int64_t* shape, size_t* ndim);
/* Each array that a function gives is released once. What was made from it stays whole. Null is let pass. */
SINTER_API void sinter_array_release(sinter_array* array);

/* Random numbers. The two numbers are all of a generator's state, and a new one has made 0 draws. */

SINTER_API sinter_status sinter_generator_new(uint64_t seed, uint64_t draws, sinter_generator** result);
SINTER_API sinter_status sinter_generator_state(const sinter_generator* generator, uint64_t* seed, uint64_t* draws);
/* One that is independent of this one, and of its other streams. */
SINTER_API sinter_status sinter_generator_stream(const sinter_generator* generator, uint64_t number,
                                                 sinter_generator** result);
SINTER_API void sinter_generator_release(sinter_generator* generator);

/* Arguments. Make them with the functions below. They own nothing. */

enum {
  SINTER_KIND_NONE,
  SINTER_KIND_BOOL,
  SINTER_KIND_INT,
  SINTER_KIND_UINT,
  SINTER_KIND_REAL,
  SINTER_KIND_COMPLEX,
  SINTER_KIND_ARRAY,
  SINTER_KIND_TEXT,
  SINTER_KIND_LIST,
  SINTER_KIND_TYPE,
  SINTER_KIND_SLICE,
  SINTER_KIND_ELLIPSIS,
  SINTER_KIND_DEVICE,
  SINTER_KIND_GENERATOR,
  SINTER_KIND_BODY
};

/* An open end of a slice. */
#define SINTER_OPEN INT64_MIN

/* A loop's body or condition. It borrows `arguments`, and fills `results` with arrays that it gives up. */
typedef sinter_status (*sinter_body_function)(void* context, const sinter_array* const* arguments,
                                              sinter_array** results);

typedef struct sinter_value {
  int32_t kind;
  const char* name; /* of the parameter, or null for the next in turn */
  const void* pointer;
  sinter_body_function body;
  int64_t integers[3];
  double reals[2];
} sinter_value;

static inline sinter_value sinter_value_of(int32_t kind, const void* pointer, int64_t integer) {
  const sinter_value value = {kind, NULL, pointer, NULL, {integer, 0, 0}, {0, 0}};
  return value;
}

/* Python's None: a new axis, every axis, or no bound. */
static inline sinter_value sinter_none(void) { return sinter_value_of(SINTER_KIND_NONE, NULL, 0); }
static inline sinter_value sinter_ellipsis(void) { return sinter_value_of(SINTER_KIND_ELLIPSIS, NULL, 0); }
static inline sinter_value sinter_bool(int flag) { return sinter_value_of(SINTER_KIND_BOOL, NULL, flag); }
static inline sinter_value sinter_int(int64_t n) { return sinter_value_of(SINTER_KIND_INT, NULL, n); }
static inline sinter_value sinter_uint(uint64_t n) { return sinter_value_of(SINTER_KIND_UINT, NULL, (int64_t)n); }
static inline sinter_value sinter_of(const sinter_array* array) { return sinter_value_of(SINTER_KIND_ARRAY, array, 0); }
static inline sinter_value sinter_text(const char* utf8) { return sinter_value_of(SINTER_KIND_TEXT, utf8, 0); }
static inline sinter_value sinter_type(sinter_dtype dtype) { return sinter_value_of(SINTER_KIND_TYPE, NULL, dtype); }
static inline sinter_value sinter_device(int number) { return sinter_value_of(SINTER_KIND_DEVICE, NULL, number); }
static inline sinter_value sinter_rng(sinter_generator* rng) { return sinter_value_of(SINTER_KIND_GENERATOR, rng, 0); }

static inline sinter_value sinter_list(const sinter_value* items, size_t count) {
  return sinter_value_of(SINTER_KIND_LIST, items, (int64_t)count);
}

static inline sinter_value sinter_real(double x) {
  sinter_value value = sinter_value_of(SINTER_KIND_REAL, NULL, 0);
  value.reals[0] = x;
  return value;
}

static inline sinter_value sinter_complex(double real, double imaginary) {
  sinter_value value = sinter_real(real);
  value.kind = SINTER_KIND_COMPLEX;
  value.reals[1] = imaginary;
  return value;
}

static inline sinter_value sinter_slice(int64_t start, int64_t stop, int64_t step) {
  sinter_value value = sinter_value_of(SINTER_KIND_SLICE, NULL, start);
  value.integers[1] = stop;
  value.integers[2] = step;
  return value;
}

static inline sinter_value sinter_body(sinter_body_function body, void* context, size_t result_count) {
  sinter_value value = sinter_value_of(SINTER_KIND_BODY, context, (int64_t)result_count);
  value.body = body;
  return value;
}

/* A keyword argument. */
static inline sinter_value sinter_named(const char* name, sinter_value value) {
  value.name = name;
  return value;
}

/* Calls. Functions have the names and the parameters of the Python package's: "add", "linalg.qr", "Generator.normal".
 */

/* `result_count` must be the count of the function's results. A number or a shape comes as an array. */
SINTER_API sinter_status sinter_call(const char* function, const sinter_value* arguments, size_t count,
                                     sinter_array** results, size_t result_count);
/* For "explain", "array_str" and "npz_names". The text lasts until this thread's next such call. */
SINTER_API sinter_status sinter_call_text(const char* function, const sinter_value* arguments, size_t count,
                                          const char** text);

/* For C: the array and the count of some values, a list of them, and a call with one result. */
#define SINTER_VALUES(...) \
  (const sinter_value[]){__VA_ARGS__}, sizeof((const sinter_value[]){__VA_ARGS__}) / sizeof(sinter_value)
#define SINTER_LIST(...) sinter_list(SINTER_VALUES(__VA_ARGS__))
#define SINTER_CALL(result, function, ...) sinter_call(function, SINTER_VALUES(__VA_ARGS__), result, 1)

/* Describes the function at a place in the table, as "sum(x, axis=None, ...)" and its purpose on a second line. It is
 * SINTER_INDEX_ERROR past the end. The text lasts as that of sinter_call_text does. */
SINTER_API sinter_status sinter_describe(size_t place, const char** text);

/* Devices, modes and counters */

SINTER_API sinter_status sinter_device_count(size_t* count);
/* The name lasts for good. */
SINTER_API sinter_status sinter_device_name(size_t number, const char** name);

enum { SINTER_FAST_MATH = 1, SINTER_UNFUSED = 2 };
/* Sets this thread's modes to 0, or to a sum of those. */
SINTER_API sinter_status sinter_set_modes(int32_t modes);

enum {
  SINTER_LAUNCHES,
  SINTER_COMPILES,
  SINTER_DISK_HITS,
  SINTER_BYTES_IN_USE,
  SINTER_PEAK_BYTES,
  SINTER_BYTES_POOLED
};
SINTER_API sinter_status sinter_counter(int32_t counter, int64_t* value);

#ifdef __cplusplus
}
#endif

#endif
