// SPDX-License-Identifier: GPL-2.0
/* /proc/iblab/NODE: a "name value" line per fact or counter. A port's lines are "name:PORT value". */
#include <linux/seq_file.h>
#include <linux/string.h>
#include <linux/string_helpers.h>

#include "hardware.h"

static const char *const state_names[] = {
	[IB_PORT_DOWN] = "Down", [IB_PORT_INIT] = "Init", [IB_PORT_ARMED] = "Armed", [IB_PORT_ACTIVE] = "Active",
};

#define COUNTER(field) { #field, offsetof(struct port_counters, field) }

static const struct counter {
	const char *name;
	size_t offset;
} summed_counters[] = {
	COUNTER(mads), COUNTER(host_traps), COUNTER(firmware_traps), COUNTER(sa_queries), COUNTER(sa_probes),
	COUNTER(port_queries), COUNTER(name_reads), COUNTER(node_info_reads),
}, port_times[] = {
	COUNTER(host_trap_gap), COUNTER(host_trap_at), COUNTER(active_at), COUNTER(name_read_at),
};

static u64 counter_value(const struct lab_port *port, const struct counter *counter)
{
	return *(const u64 *)((const void *)&port->counters + counter->offset);
}

static void show_counters(struct seq_file *file, const struct lab_port *port, const struct counter *counter, int count)
{
	for (; count--; counter++)
		seq_printf(file, "%s:%u %llu\n", counter->name, port->number, counter_value(port, counter));
}

static void show_port(struct seq_file *file, const struct lab_port *port)
{
	seq_printf(file, "state:%u %s\n", port->number, state_names[port->state]);
	seq_printf(file, "lid:%u %u\n", port->number, port_lid(port));
	seq_printf(file, "sm_lid:%u %u\n", port->number, be16_to_cpu(port->assigned.sm_lid));
	seq_printf(file, "port_guid:%u 0x%016llx\n", port->number, port_guid(port));
	seq_printf(file, "peer:%u %s\n", port->number, port->peer ? port->peer->node->name : "");
	seq_printf(file, "peer_port:%u %u\n", port->number, port->peer ? port->peer->number : 0);
	show_counters(file, port, summed_counters, ARRAY_SIZE(summed_counters));
	show_counters(file, port, port_times, ARRAY_SIZE(port_times));
}

static void show_totals(struct seq_file *file, struct lab_node *node)
{
	struct lab_port *port;
	int index;

	for (index = 0; index < ARRAY_SIZE(summed_counters); index++) {
		u64 total = 0;

		for_each_port(port, node)
			total += counter_value(port, &summed_counters[index]);
		seq_printf(file, "%s %llu\n", summed_counters[index].name, total);
	}
}

static void show_description(struct seq_file *file, const char *description)
{
	int index;

	seq_puts(file, "description ");
	for (index = 0; index < strnlen(description, DESCRIPTION_SIZE); index++) {
		u8 byte = description[index];

		seq_printf(file, byte < ' ' || byte == 0x7f ? "\\x%02x" : "%c", byte);
	}
	seq_putc(file, '\n');
}

static int show_node(struct seq_file *file, void *unused)
{
	struct lab_node *node = file->private;
	struct lab_port *port;

	guard(spinlock_irqsave)(&iblab_lock);
	show_description(file, node->settings.description);
	seq_printf(file, "guid 0x%016llx\n", node->guid);
	seq_printf(file, "writes %llu\n", node->counters.writes);
	seq_printf(file, "vpd_reads %llu\n", node->counters.vpd_reads);
	seq_printf(file, "written_at %llu\n", node->counters.written_at);
	seq_printf(file, "attached_at %llu\n", node->counters.attached_at);
	show_totals(file, node);
	if (node->sw)
		show_port(file, &node->ports[0]);
	else
		for_each_port(port, node)
			show_port(file, port);
	return 0;
}

int report_create(struct lab_node *node)
{
	return proc_create_single_data(node->name, 0444, proc_directory, show_node, node) ? 0 : -ENOMEM;
}
