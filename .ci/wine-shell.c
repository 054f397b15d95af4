/* Stands in for cmd.exe under Wine. The tests are written for a POSIX shell, so `wine-shell /c COMMAND`
   has the host's sh run the command, and passes on its output, its errors and its exit status. */
#include <stdio.h>
#include <windows.h>

typedef LONG(WINAPI *Spawn)(char *const arguments[], int waits);

static char command[1 << 17];
/* A program of the host cannot write to a pipe of Wine's, so the output and the errors go through files. */
static char paths[2][64];

static DWORD WINAPI run(void *unused) {
  Spawn spawn = (Spawn)(void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
  char *line = "exec /bin/sh -c \"$0\" >>\"$1\" 2>>\"$2\"";
  return spawn ? spawn((char *[]){"/bin/sh", "-c", line, command, paths[0], paths[1], NULL}, TRUE) : 127;
}

static void pass_on(HANDLE file, DWORD stream) {
  static char bytes[1 << 16];
  for (DWORD count; ReadFile(file, bytes, sizeof bytes, &count, NULL) && count;) {
    WriteFile(GetStdHandle(stream), bytes, count, &count, NULL);
  }
}

int main(void) {
  const wchar_t *flag = wcsstr(GetCommandLineW(), L" /c ");
  if (!flag || !WideCharToMultiByte(CP_UTF8, 0, flag + 4, -1, command, sizeof command, NULL, NULL)) return 127;
  HANDLE files[2];
  for (int index = 0; index < 2; index++) {
    sprintf(paths[index], "/tmp/wine-shell-%lu-%lu-%d", GetCurrentProcessId(), GetTickCount(), index);
    files[index] = CreateFileA(paths[index], GENERIC_READ, 0, NULL, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (files[index] == INVALID_HANDLE_VALUE) return 127;
  }
  HANDLE shell = CreateThread(NULL, 0, run, NULL, 0, NULL);
  DWORD status = 127, waited;
  do {
    waited = WaitForSingleObject(shell, 20);
    pass_on(files[0], STD_OUTPUT_HANDLE);
    pass_on(files[1], STD_ERROR_HANDLE);
  } while (waited == WAIT_TIMEOUT);
  GetExitCodeThread(shell, &status);
  return status;
}
