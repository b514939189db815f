// SPDX-License-Identifier: MIT
/* The socket: a thread to each client, and one lock around the events. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "eventd.h"

#define BATCH_BYTES 65536

struct connection {
	int fd;
	struct client client;
	char *replies; /* the buffer behind client.replies */
	size_t replies_size;
	char line[MAX_LINE + 1];
	size_t length;
};

static struct events events;
static pthread_mutex_t events_lock = PTHREAD_MUTEX_INITIALIZER;

/* No reply leaves before the rows that it acknowledges, or shows, are durable. */
static bool deliver(struct connection *connection)
{
	FILE *replies = connection->client.replies;

	pthread_mutex_lock(&events_lock);
	events_sync(&events);
	pthread_mutex_unlock(&events_lock);

	if (fflush(replies) || ferror(replies))
		return false;
	for (size_t sent = 0; sent < connection->replies_size;) {
		ssize_t done = send(connection->fd, connection->replies + sent,
				    connection->replies_size - sent, MSG_NOSIGNAL);

		if (done < 0)
			return false;
		sent += done;
	}
	rewind(replies);
	return true;
}

/* Requests that arrive together share one commit. */
static bool answer_batch(struct connection *connection, const char *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (bytes[i] != '\n') {
			if (connection->length <= MAX_LINE)
				connection->line[connection->length++] = bytes[i];
			continue;
		}
		pthread_mutex_lock(&events_lock);
		protocol_answer(&connection->client, connection->line, connection->length);
		pthread_mutex_unlock(&events_lock);
		connection->client.nr_lines++;
		connection->length = 0;
		if (ftell(connection->client.replies) > BATCH_BYTES && !deliver(connection))
			return false;
	}
	return deliver(connection);
}

static void converse(struct connection *connection)
{
	char bytes[BATCH_BYTES];
	ssize_t count;

	while ((count = read(connection->fd, bytes, sizeof(bytes))) > 0)
		if (!answer_batch(connection, bytes, count))
			return;
	/* A sender that died in the middle of "21.5" must not leave "21" behind. */
	if (connection->length) {
		protocol_refuse(&connection->client,
				"no newline at its end, so it may be cut short");
		deliver(connection);
	}
}

static void *serve(void *argument)
{
	struct connection *connection = argument;
	FILE *replies = open_memstream(&connection->replies, &connection->replies_size);

	if (replies) {
		connection->client = (struct client){ &events, replies, .nr_lines = 1 };
		converse(connection);
		fclose(replies);
	}
	close(connection->fd);
	free(connection->replies);
	free(connection);
	return NULL;
}

static void start_serving(int fd)
{
	struct connection *connection = calloc(1, sizeof(*connection));
	pthread_t thread;

	if (connection) {
		connection->fd = fd;
		if (!pthread_create(&thread, NULL, serve, connection)) {
			pthread_detach(thread);
			return;
		}
	}
	free(connection);
	close(fd);
}

static int listen_at(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	struct stat status;

	if (strlen(path) >= sizeof(address.sun_path))
		errx(EXIT_FAILURE, "%s: longer than %zu bytes", path, sizeof(address.sun_path) - 1);
	memcpy(address.sun_path, path, strlen(path));
	if (fd < 0)
		err(EXIT_FAILURE, "socket");
	/* A killed daemon leaves its socket behind. */
	if (!lstat(path, &status) && S_ISSOCK(status.st_mode) &&
	    connect(fd, (struct sockaddr *)&address, sizeof(address)) && errno == ECONNREFUSED)
		unlink(path);
	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, SOMAXCONN))
		err(EXIT_FAILURE, "%s", path);
	return fd;
}

/* There is no shutdown: every acknowledged row is durable, so any signal will do. */
int main(int argc, char **argv)
{
	int repair = false, listener, found;
	const struct option options[] = { { "repair", no_argument, &repair, true }, {} };

	do
		found = getopt_long(argc, argv, "", options, NULL);
	while (!found);
	if (found != -1 || argc - optind != 2)
		errx(EXIT_FAILURE, "usage: eventd [--repair] DEVICE SOCKET");
	listener = listen_at(argv[optind + 1]);
	events_open(&events, argv[optind], repair);
	puts("ready");
	fflush(stdout);

	for (;;) {
		int fd = accept(listener, NULL, NULL);

		if (fd >= 0) {
			start_serving(fd);
		} else {
			warn("accept");
			sleep(1);
		}
	}
}
