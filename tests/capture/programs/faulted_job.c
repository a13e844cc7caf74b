// Stands in for a recorded CUDA process at the moment of its fault.
//
//   faulted_job dump RECORDING DUMP [PRINTF_RING]   pipes DUMP to the driver's receiver, and aborts
//   faulted_job error RECORDING                     runs the crash handler as the recorder does, and exits with 3
//   faulted_job killed RECORDING                    dies before it can do either
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// The driver's pinned memory is an anonymous shared mapping too.
static char* load_file(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  struct stat status;
  if (file == NULL || stat(path, &status) != 0) exit(70);
  char* bytes = mmap(NULL, status.st_size + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  *size = fread(bytes, 1, status.st_size, file);
  fclose(file);
  return bytes;
}

int main(int argc, char** argv) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  prctl(PR_SET_PTRACER, getpid());
  size_t size = 0;
  char recording[4096];
  mkdir(getenv("GPUCORE_RECORDING_DIR"), 0700);
  snprintf(recording, sizeof recording, "%s/%d.recording", getenv("GPUCORE_RECORDING_DIR"), getpid());
  const int descriptor = open(recording, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const char* bytes = load_file(argv[2], &size);
  if (write(descriptor, bytes, size) < 0 || flock(descriptor, LOCK_EX) != 0) return 70;
  mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

  if (strcmp(argv[1], "killed") == 0) raise(SIGKILL);
  if (strcmp(argv[1], "error") == 0) {
    if (fork() == 0) execl("/bin/sh", "sh", "-c", getenv("GPUCORE_CRASH_HANDLER"), "sh", recording, "0", NULL);
    wait(NULL);
    return 3;
  }
  if (argc > 4) load_file(argv[4], &size);
  bytes = load_file(argv[3], &size);
  FILE* receiver = popen(getenv("CUDA_COREDUMP_FILE") + 1, "w");
  fwrite(bytes, 1, size, receiver);
  pclose(receiver);
  abort();
}
