/* The C ABI, from C99. */

#define _POSIX_C_SOURCE 200809L

#include <pthread.h>
#include <sinter/sinter.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void check(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\nthe last message: %s\n", line, text, sinter_message());
  abort();
}
#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == SINTER_OK)
#define FAILS(call, status, cause) CHECK((call) == (status) && strstr(sinter_message(), cause) != NULL)

static sinter_array* matrix(void) {
  const float values[] = {1, 2, 3, 4, 5, 6};
  sinter_array* made = NULL;
  OK(sinter_array_from(SINTER_FLOAT32, (const int64_t[]){2, 3}, 2, values, sizeof values, &made));
  return made;
}

/* It releases the array. */
static int holds(sinter_array* array, const float* wanted, size_t count) {
  float values[6];
  int same = sinter_array_read(array, values, count * sizeof(float)) == SINTER_OK;
  for (size_t i = 0; same && i < count; ++i) same = values[i] == wanted[i];
  sinter_array_release(array);
  return same;
}
#define HOLDS(array, ...) \
  CHECK(holds(array, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float)))

static void test_calls(void) {
  sinter_array* a = matrix();
  sinter_array* made[2];
  int64_t shape[SINTER_MAX_RANK];
  size_t ndim = 0;
  sinter_dtype dtype = 0;
  const char* text = NULL;

  OK(SINTER_CALL(made, "sum", sinter_of(a), sinter_int(1), sinter_named("keepdims", sinter_bool(1))));
  OK(sinter_array_shape(made[0], shape, &ndim));
  CHECK(ndim == 2 && shape[0] == 2 && shape[1] == 1);
  HOLDS(made[0], 6, 15);
  OK(SINTER_CALL(made, "subtract", sinter_real(0.5), sinter_of(a)));
  HOLDS(made[0], -0.5f, -1.5f, -2.5f, -3.5f, -4.5f, -5.5f);
  OK(SINTER_CALL(made, "subscript", sinter_of(a), SINTER_LIST(sinter_int(1)),
                 sinter_slice(SINTER_OPEN, SINTER_OPEN, -2)));
  HOLDS(made[0], 6, 4);
  OK(SINTER_CALL(made, "assign", sinter_of(a), sinter_int(0), sinter_ellipsis(), sinter_int(1)));
  HOLDS(made[0], 1, 0, 3, 4, 0, 6);
  OK(sinter_call("top_k", SINTER_VALUES(sinter_of(a), sinter_int(1)), made, 2));
  OK(sinter_array_dtype(made[1], &dtype));
  CHECK(dtype == SINTER_INT64);
  sinter_array_release(made[1]);
  HOLDS(made[0], 3, 6);
  OK(SINTER_CALL(made, "full", sinter_int(1), sinter_complex(1, -2), sinter_type(SINTER_COMPLEX64),
                 sinter_named("device", sinter_device(0))));
  HOLDS(made[0], 1, -2);
  OK(sinter_call_text("array_str", SINTER_VALUES(sinter_of(a)), &text));
  CHECK(strcmp(text, "[[1. 2. 3.]\n [4. 5. 6.]]") == 0);
  HOLDS(a, 1, 2, 3, 4, 5, 6);
}

static void test_bad_arguments(void) {
  sinter_array* a = matrix();
  sinter_array* made = NULL;
  sinter_value ring = sinter_none();
  const int64_t three = 3;
  const char* text = NULL;
  float room[6] = {0};
  ring = sinter_list(&ring, 1);

  FAILS(SINTER_CALL(&made, "summ", sinter_of(a)), SINTER_TYPE_ERROR, "no function 'summ'");
  FAILS(SINTER_CALL(&made, NULL, sinter_of(a)), SINTER_VALUE_ERROR, "name is null");
  FAILS(SINTER_CALL(NULL, "sum", sinter_of(a)), SINTER_VALUE_ERROR, "results is null");
  FAILS(SINTER_CALL(&made, "sum", sinter_of(NULL)), SINTER_VALUE_ERROR, "an array is null");
  FAILS(SINTER_CALL(&made, "load", sinter_text(NULL)), SINTER_VALUE_ERROR, "a text is null");
  FAILS(SINTER_CALL(&made, "sum", sinter_list(NULL, 2)), SINTER_VALUE_ERROR, "a list is null");
  FAILS(SINTER_CALL(&made, "sum", ring), SINTER_SHAPE_ERROR, "nested");
  FAILS(SINTER_CALL(&made, "sum", sinter_value_of(99, NULL, 0)), SINTER_TYPE_ERROR, "99 is no kind");
  FAILS(SINTER_CALL(&made, "Generator.random", sinter_rng(NULL)), SINTER_VALUE_ERROR, "generator is null");
  FAILS(sinter_call("sum", NULL, 1, &made, 1), SINTER_VALUE_ERROR, "arguments is null");
  FAILS(SINTER_CALL(&made, "linalg.qr", sinter_of(a)), SINTER_VALUE_ERROR, "gives 2 results");
  FAILS(SINTER_CALL(&made, "explain", sinter_of(a)), SINTER_TYPE_ERROR, "sinter_call_text");
  FAILS(sinter_call_text("sum", SINTER_VALUES(sinter_of(a)), &text), SINTER_TYPE_ERROR, "for sinter_call");
  FAILS(SINTER_CALL(&made, "sum", sinter_of(a), sinter_int(2)), SINTER_AXIS_ERROR, "axis 2");
  FAILS(SINTER_CALL(&made, "matmul", sinter_of(a), sinter_of(a)), SINTER_SHAPE_ERROR, "(2, 3) and (2, 3)");
  FAILS(SINTER_CALL(&made, "subscript", sinter_of(a), sinter_int(2)), SINTER_INDEX_ERROR, "index 2");
  FAILS(SINTER_CALL(&made, "full", sinter_int(1), sinter_uint(300), sinter_type(SINTER_UINT8)), SINTER_OVERFLOW_ERROR,
        "300");
  FAILS(SINTER_CALL(&made, "load", sinter_text("/no/such.npy")), SINTER_FILE_ERROR, "such.npy");
  FAILS(SINTER_CALL(&made, "ones", sinter_int(1), sinter_named("device", sinter_device(-1))), SINTER_DEVICE_ERROR,
        "no device");
  FAILS(sinter_array_from(14, &three, 1, room, 12, &made), SINTER_TYPE_ERROR, "14 is no sinter_dtype");
  FAILS(sinter_array_from(SINTER_FLOAT32, &three, 1, room, 8, &made), SINTER_SHAPE_ERROR, "takes 12 bytes, not 8");
  FAILS(sinter_array_from(SINTER_FLOAT32, NULL, 1, room, 12, &made), SINTER_VALUE_ERROR, "shape is null");
  FAILS(sinter_array_from(SINTER_FLOAT32, &three, 1, NULL, 12, &made), SINTER_VALUE_ERROR, "data is null");
  FAILS(sinter_array_read(a, room, 20), SINTER_SHAPE_ERROR, "takes 24 bytes");
  FAILS(sinter_array_read(NULL, room, 24), SINTER_VALUE_ERROR, "array is null");
  FAILS(sinter_array_dtype(a, NULL), SINTER_VALUE_ERROR, "dtype is null");
  FAILS(sinter_array_shape(a, NULL, NULL), SINTER_VALUE_ERROR, "is null");
  FAILS(sinter_generator_new(1, 0, NULL), SINTER_VALUE_ERROR, "result is null");
  FAILS(sinter_set_modes(4), SINTER_VALUE_ERROR, "4 is no sum");
  FAILS(sinter_counter(6, NULL), SINTER_VALUE_ERROR, "6 is no counter");
  FAILS(sinter_device_count(NULL), SINTER_VALUE_ERROR, "count is null");
  CHECK(made == NULL);
  sinter_array_release(NULL);
  HOLDS(a, 1, 2, 3, 4, 5, 6);
}

static sinter_status doubling_body(void* context, const sinter_array* const* arguments, sinter_array** results) {
  return SINTER_CALL(results, (const char*)context, sinter_of(arguments[1]), sinter_int(2));
}

static void test_loops_and_generators(void) {
  sinter_array* a = matrix();
  sinter_array* made = NULL;
  sinter_generator* rng = NULL;
  uint64_t seed = 0;
  uint64_t draws = 0;
  uint32_t word = 0;
  char good[] = "multiply";
  char bad[] = "bitwise_and";

  OK(SINTER_CALL(&made, "fori_loop", sinter_int(0), sinter_int(3), sinter_body(doubling_body, good, 1),
                 SINTER_LIST(sinter_of(a))));
  HOLDS(made, 8, 16, 24, 32, 40, 48);
  FAILS(SINTER_CALL(&made, "fori_loop", sinter_int(0), sinter_int(3), sinter_body(doubling_body, bad, 1),
                    SINTER_LIST(sinter_of(a))),
        SINTER_TYPE_ERROR, "bitwise_and");
  sinter_array_release(a);

  OK(sinter_generator_new(0, 0, &rng));
  OK(SINTER_CALL(&made, "Generator.bits", sinter_rng(rng), sinter_int(1)));
  OK(sinter_array_read(made, &word, sizeof word));
  OK(sinter_generator_state(rng, &seed, &draws));
  CHECK(word == 0x6627e8d5 && seed == 0 && draws == 1); /* Random123's published answer */
  sinter_array_release(made);
  sinter_generator_release(rng);
}

static void* use_shared(void* shared) {
  for (int i = 0; i < 200; ++i) {
    sinter_array* scaled = NULL;
    sinter_array* total = NULL;
    OK(SINTER_CALL(&scaled, "multiply", sinter_of(shared), sinter_int(i)));
    OK(SINTER_CALL(&total, "sum", sinter_of(scaled)));
    sinter_array_release(scaled);
    HOLDS(total, 27 * (float)i);
  }
  CHECK(sinter_message()[0] == '\0'); /* other threads' failures are their own */
  return NULL;
}

static void test_threads(void) {
  sinter_array* a = matrix();
  sinter_array* pending = NULL;
  pthread_t threads[4];
  OK(SINTER_CALL(&pending, "add", sinter_of(a), sinter_int(1)));
  for (int i = 0; i < 4; ++i) CHECK(pthread_create(&threads[i], NULL, use_shared, pending) == 0);
  for (int i = 0; i < 4; ++i) CHECK(pthread_join(threads[i], NULL) == 0);
  sinter_array_release(pending);
  sinter_array_release(a);
}

static long peak_kilobytes_after(int count) {
  sinter_array* a = matrix();
  struct rusage usage;
  for (int i = 0; i < count; ++i) {
    sinter_array* made = NULL;
    if (i % 50 == 0) made = matrix();
    if (i % 50 != 0) OK(SINTER_CALL(&made, "add", sinter_of(a), sinter_int(i)));
    sinter_array_release(made);
  }
  sinter_array_release(a);
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static void test_memory(void) {
  int64_t bytes = -1;
  const long before = peak_kilobytes_after(100000);
  const long after = peak_kilobytes_after(1000000);
  CHECK(after - before < 4000 || getenv("ASAN_OPTIONS") != NULL || getenv("TSAN_OPTIONS") != NULL);
  OK(sinter_counter(SINTER_BYTES_IN_USE, &bytes));
  CHECK(bytes == 0);
}

static void queue_work(void) {
  sinter_array* many = NULL;
  sinter_array* sines = NULL;
  OK(SINTER_CALL(&many, "arange", sinter_real(4e6), sinter_named("dtype", sinter_type(SINTER_FLOAT32))));
  OK(SINTER_CALL(&sines, "sin", sinter_of(many)));
  OK(sinter_call("eval", SINTER_VALUES(sinter_of(sines)), NULL, 0));
  sinter_array_release(many);
  sinter_array_release(sines);
}

int main(void) {
  test_memory();
  test_calls();
  test_bad_arguments();
  test_loops_and_generators();
  test_threads();
  queue_work();
  return 0;
}
