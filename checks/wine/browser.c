/* Stands for chrome.exe. It keeps a file of the profile open, and passes the pipes that it has inherited on to the port
 * in RELAY_PORT, where run.py has a real browser. */
#include <winsock2.h>
#include <stdio.h>
#include <string.h>

static SOCKET relay;
static unsigned long long commands, replies;

static DWORD WINAPI pass_commands(void *unused) {
  char bytes[65536];
  DWORD count;
  while (ReadFile((HANDLE)commands, bytes, sizeof bytes, &count, NULL) && count > 0) send(relay, bytes, (int)count, 0);
  ExitProcess(unused != NULL);
}

int main(int count, char **arguments) {
  static const char PROFILE[] = "--user-data-dir=";
  char bytes[65536];
  for (int index = 1; index < count; index++) {
    sscanf(arguments[index], "--remote-debugging-io-pipes=%llu,%llu", &commands, &replies);
    if (strncmp(arguments[index], PROFILE, strlen(PROFILE)) != 0) continue;
    snprintf(bytes, sizeof bytes, "%s\\Local State", arguments[index] + strlen(PROFILE));
    if (!fopen(bytes, "r")) return fputs("the profile has no Local State\n", stderr);
  }
  WSADATA sockets;
  WSAStartup(MAKEWORD(2, 2), &sockets);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((u_short)atoi(getenv("RELAY_PORT")))};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  relay = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(relay, IPPROTO_TCP, TCP_NODELAY, (const char *)&(BOOL){TRUE}, sizeof(BOOL));
  if (connect(relay, (struct sockaddr *)&address, sizeof address) != 0) return 1;
  CreateThread(NULL, 0, pass_commands, NULL, 0, NULL);
  DWORD written;
  for (int received; (received = recv(relay, bytes, sizeof bytes, 0)) > 0;) WriteFile((HANDLE)replies, bytes, (DWORD)received, &written, NULL);
  return 0;
}
