// Translates one kernel of a file, and plans a launch of 100 threads in threadgroups of 32.
//
//   translate INPUT FUNCTION OUTPUT.spv
#include "metal2vulkan.h"

#include <stdio.h>
#include <stdlib.h>

static void check(M2vError *error) {
  if (error) {
    fprintf(stderr, "error: %s\n", m2v_error_message(error));
    int status = m2v_error_kind(error) == M2V_ERROR_KIND_BUG ? 3 : 2;
    m2v_error_free(error);
    exit(status);
  }
}

static void require(int holds, const char *path) {
  if (!holds) {
    perror(path);
    exit(2);
  }
}

static void *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  require(file && fseek(file, 0, SEEK_END) == 0, path);
  *size = (size_t)ftell(file);
  rewind(file);
  void *bytes = malloc(*size + 1);
  require(bytes && fread(bytes, 1, *size, file) == *size, path);
  fclose(file);
  return bytes;
}

int main(int argc, char **argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: %s INPUT FUNCTION OUTPUT.spv\n", argv[0]);
    return 2;
  }
  size_t size;
  void *bytes = read_file(argv[1], &size);
  M2vLibrary *library;
  check(m2v_library_open(bytes, size, &library));
  for (size_t i = 0; i < m2v_library_count(library); i++) {
    printf("%s %s\n", m2v_library_stage(library, i), m2v_library_name(library, i));
  }

  M2vOptions *options;
  check(m2v_options_new("desktop", &options));
  check(m2v_options_set_constant(options, "amount", "5"));
  check(m2v_options_set(options, "{\"bindings\": {\"buffers\": 8}}"));

  M2vCancel *within_a_minute = m2v_cancel_new(60000);
  M2vShader *shader;
  check(m2v_library_translate(library, argv[2], options, within_a_minute, &shader));
  size_t count = m2v_shader_word_count(shader);
  FILE *output = fopen(argv[3], "wb");
  require(output && fwrite(m2v_shader_words(shader), 4, count, output) == count, argv[3]);
  require(fclose(output) == 0, argv[3]);

  M2vLaunch launch = {{100, 1, 1}, {32, 1, 1}, NULL, 0};
  M2vPlan *plan;
  check(m2v_shader_plan(shader, &launch, NULL, &plan));
  const M2vDispatch *dispatch;
  for (size_t i = 0; (dispatch = m2v_plan_dispatch(plan, i)); i++) {
    printf("dispatch %u x %u threads\n", dispatch->groups[0], dispatch->specialization[0].value);
  }
  printf("%s", m2v_shader_reflection(shader));

  m2v_plan_free(plan);
  m2v_shader_free(shader);
  m2v_cancel_free(within_a_minute);
  m2v_options_free(options);
  m2v_library_free(library);
  free(bytes);
  return 0;
}
