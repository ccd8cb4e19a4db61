// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/iblab/control takes one command per write:
 *
 *   card NAME PORTS              switch NAME PORTS
 *   set NODE[:PORT] NAME=VALUE...
 *   plug NODE[:PORT] NODE[:PORT] unplug NODE[:PORT]
 *   attach CARD                  detach CARD
 *   reset CARD                   smi CARD DEVICE
 */
#include <linux/nsproxy.h>
#include <net/net_namespace.h>

#include "hardware.h"

/* What a command is about. */
struct subject {
	struct lab_node *node;
	struct lab_port *port;	/* NULL if none was named */
};

static int parse_subject(char *word, struct subject *subject)
{
	u8 number;

	if (!word)
		return -EINVAL;
	*subject = (struct subject) { node_find(strsep(&word, ":")) };
	if (!subject->node)
		return -ENODEV;
	if (!word)
		return 0;
	if (kstrtou8(word, 10, &number) || !number || number > subject->node->port_count)
		return -ENODEV;
	subject->port = &subject->node->ports[number];
	return 0;
}

static int create(char *arguments, bool is_switch)
{
	char *name = strsep(&arguments, " ");
	u8 port_count;

	if (!arguments || kstrtou8(arguments, 10, &port_count))
		return -EINVAL;
	return PTR_ERR_OR_ZERO(node_create(name, port_count, is_switch));
}

static int set(const struct subject *subject, char *arguments)
{
	int error = 0;

	while (arguments && !error)
		error = setting_apply(subject->node, subject->port, strsep(&arguments, " "));
	firmware_recheck_hangs();
	return error ?: host_follow_settings(subject->node);
}

static struct lab_port *named_or_free_port(const struct subject *subject)
{
	struct lab_port *port;

	if (subject->port)
		return subject->port;
	for_each_port(port, subject->node)
		if (!port->peer)
			return port;
	return NULL;
}

static int plug(const struct subject *subject, char *arguments)
{
	struct lab_port *one, *other;
	struct subject peer;
	int error = parse_subject(arguments, &peer);

	if (error)
		return error;
	guard(spinlock_irqsave)(&iblab_lock);
	one = named_or_free_port(subject);
	other = named_or_free_port(&peer);
	return one && other ? link_plug(one, other) : -EBUSY;
}

static int unplug(const struct subject *subject, char *arguments)
{
	guard(spinlock_irqsave)(&iblab_lock);
	link_unplug(subject->port ?: &subject->node->ports[1]);
	return 0;
}

/* The device appears in the writer's network namespace, and is never seen in another. */
static int attach(const struct subject *subject, char *arguments)
{
	return attach_driver(subject->node, current->nsproxy->net_ns);
}

static int detach(const struct subject *subject, char *arguments)
{
	detach_driver(subject->node);
	return 0;
}

/* mlx5 and mlx4 remove the device for a reset, and add it again. */
static int reset(const struct subject *subject, char *arguments)
{
	struct lab_node *card = subject->node;
	struct net *net = card->host_net ? get_net(card->host_net) : NULL;
	int error;

	detach_driver(card);
	node_reset(card);
	if (!net)
		return 0;
	error = attach_driver(card, net);
	put_net(net);
	return error;
}

static int smi(const struct subject *subject, char *arguments)
{
	return arguments ? add_smi_device(subject->node, arguments) : -EINVAL;
}

static const struct command {
	const char *verb;
	int (*run)(const struct subject *subject, char *arguments);
	bool cards_only;
} commands[] = {
	{ "set", set },
	{ "plug", plug },
	{ "unplug", unplug },
	{ "attach", attach, .cards_only = true },
	{ "detach", detach, .cards_only = true },
	{ "reset", reset, .cards_only = true },
	{ "smi", smi, .cards_only = true },
};

static int run_command(char *line)
{
	const char *verb = strsep(&line, " ");
	const struct command *command;
	struct subject subject;
	int error;

	guard(mutex)(&control_mutex);
	if (!strcmp(verb, "card") || !strcmp(verb, "switch"))
		return create(line, !strcmp(verb, "switch"));

	error = parse_subject(strsep(&line, " "), &subject);
	if (error)
		return error;
	for (command = commands; command < commands + ARRAY_SIZE(commands); command++)
		if (!strcmp(verb, command->verb) && !(command->cards_only && subject.node->sw))
			return command->run(&subject, line);
	return -EINVAL;
}

static ssize_t control_write(struct file *file, const char __user *buffer, size_t size, loff_t *position)
{
	char *line = size < PAGE_SIZE ? memdup_user_nul(buffer, size) : ERR_PTR(-E2BIG);
	int error;

	if (IS_ERR(line))
		return PTR_ERR(line);
	error = run_command(strim(line));
	kfree(line);
	return error ?: size;
}

int control_create(void)
{
	static const struct proc_ops operations = { .proc_write = control_write };

	return proc_create("control", 0200, proc_directory, &operations) ? 0 : -ENOMEM;
}
