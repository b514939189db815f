// SPDX-License-Identifier: MIT
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "model.h"

#define NOBODY 65534
#define SANITIZER_STATUS 99

static FILE *scratch_file(void)
{
	FILE *file = fdopen(memfd_create("client", MFD_CLOEXEC), "w+");

	must(file);
	return file;
}

static void become_tool(const struct client *client, char *words)
{
	const struct command *command = client->command;
	FILE *ranges = scratch_file();
	char *argv[64] = {};

	for (size_t i = 0; i < command->nr_ranges; i++)
		fprintf(ranges, "%" PRIu64 " %" PRIu64 "\n", (uint64_t)command->ranges[i].lo.key,
			(uint64_t)command->ranges[i].hi.key);
	rewind(ranges);
	dup2(fileno(ranges), STDIN_FILENO);
	dup2(fileno(client->out), STDOUT_FILENO);
	dup2(fileno(client->errors), STDERR_FILENO);
	for (size_t i = 0; words; i++)
		argv[i] = strsep(&words, " ");
	execvp(*argv, argv);
	_exit(SANITIZER_STATUS);
}

static bool use_library(const struct client *client)
{
	const struct command *command = client->command;
	const uint32_t flags = (command->verb == READ ? 0 : GRAFITE_STORE_WRITE) |
			       (command->way == EMBEDDED ? GRAFITE_STORE_EMBEDDED : 0);
	struct grafite_store *store = command->way == KEPT ? kept_store() : NULL;
	int err = store ? 0 : grafite_store_open(store_path, 0, flags, &store);

	err = err ?: call_library(command, store, client->out);
	if (err)
		fprintf(client->errors, "%s (%s)", grafite_last_error(), strerror(-err));
	return !fflush(NULL) && !err;
}

static void take_status(struct client *client, int status)
{
	client->state = !status ? SUCCEEDED : FAILED;
	if (status == SIGKILL)
		client->state = KILLED;
	else if (WIFSIGNALED(status) || WEXITSTATUS(status) == SANITIZER_STATUS)
		client->state = BROKEN;
}

/* The loader's calls do not count. The tool begins with signal(), and so does start(). */
static bool counts(pid_t pid, bool *has_begun)
{
	struct __ptrace_syscall_info call;

	must(ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(call), &call) > 0);
	if (call.op != PTRACE_SYSCALL_INFO_ENTRY)
		return false;
	*has_begun |= call.entry.nr == SYS_rt_sigaction;
	/* Sleeps vary in number. A pause with a lease would keep a writer waiting. */
	return *has_begun && call.entry.nr != SYS_clock_nanosleep &&
	       !(call.entry.nr == SYS_fcntl && call.entry.args[1] == F_SETLEASE);
}

static void run_to_a_call(struct client *client)
{
	/* About how many calls each command makes: as many as last time, or more. */
	static uint32_t lengths[NR_VERBS][2];
	uint32_t *length = &lengths[client->command->verb][client->command->way == TOOL];
	const uint32_t target = (*length ?: 100) * below(1100) / 1000;
	bool has_begun = false;
	uint32_t calls = 0;
	int status;

	waitpid(client->pid, &status, 0);
	must(!ptrace(PTRACE_SETOPTIONS, client->pid, 0,
		     PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL));
	for (long pending = 0; calls <= target;) {
		ptrace(PTRACE_SYSCALL, client->pid, 0, pending);
		waitpid(client->pid, &status, 0);
		if (!WIFSTOPPED(status)) {
			*length = calls;
			take_status(client, status);
			return;
		}
		pending = (WSTOPSIG(status) & ~0x80) == SIGTRAP ? 0 : WSTOPSIG(status);
		calls += counts(client->pid, &has_begun);
	}
	*length = (*length ?: 100) * 21 / 20;
	say("  paused at call %" PRIu32, target);
}

void start(struct client *client, const struct command *command, bool pauses)
{
	static const char *const ways[] = { "tool",	"library",     "embedded",
					    "stranger", "transaction", "kept handle" };
	char words[2048] = "";
	FILE *text = fmemopen(words, sizeof(words), "w");

	spell_command(command, text);
	fclose(text);
	say("%s%s: %s", ways[command->way], command->puts_bytes ? ", by grafite_put()" : "", words);
	*client = (struct client){ command, .out = scratch_file(), .errors = scratch_file() };
	if (command->way == KEPT) {
		client->state = use_library(client) ? SUCCEEDED : FAILED;
		return;
	}
	client->pid = fork();
	must(client->pid >= 0);
	if (client->pid) {
		if (pauses)
			run_to_a_call(client);
		return;
	}
	close_writer();
	if (pauses)
		must(!ptrace(PTRACE_TRACEME, 0, 0, 0) && !raise(SIGSTOP));
	if (command->way == TOOL)
		become_tool(client, words);
	signal(SIGXFSZ, SIG_IGN);
	if (command->way == STRANGER)
		must(!setgid(NOBODY) && !setuid(NOBODY));
	_exit(!use_library(client));
}

static bool waits_for_lock(pid_t pid)
{
	char text[64] = "";
	long call;
	int fd;

	sprintf(text, "/proc/%d/syscall", pid);
	fd = open(text, O_RDONLY);
	call = read(fd, text, sizeof(text) - 1) > 0 ? strtol(text, NULL, 10) : 0;
	close(fd);
	return call == SYS_flock || call == SYS_fcntl;
}

void let_run(struct client *client)
{
	for (int status; client->state == RUNNING && !waits_for_lock(client->pid); usleep(2000))
		if (waitpid(client->pid, &status, WNOHANG))
			take_status(client, status);
}

void finish(struct client *client, bool kills)
{
	int status;

	if (client->state == RUNNING) {
		if (kills)
			kill(client->pid, SIGKILL);
		else
			ptrace(PTRACE_DETACH, client->pid, 0, 0);
		waitpid(client->pid, &status, 0);
		take_status(client, status);
	}
	must(pread(fileno(client->errors), client->said, sizeof(client->said) - 1, 0) >= 0);
	client->nr_rows = 0;
	if (client->state == SUCCEEDED && client->command->verb == READ) {
		static char text[ARRAY_SIZE(client->rows) * ROW_SIZE];

		client->nr_rows = parse_rows(
			text, pread(fileno(client->out), text, sizeof(text), 0), client->rows);
	}
	fclose(client->errors);
	fclose(client->out);
	if (client->state != SUCCEEDED)
		say("  %s", client->state == KILLED ? "killed" : client->said);
	if (client->state == BROKEN)
		die("the client has crashed");
}

void perform(const struct command *command)
{
	struct client client;

	start(&client, command, false);
	finish(&client, false);
	if (client.state != SUCCEEDED)
		die("the command has failed");
}
