// SPDX-License-Identifier: GPL-2.0
/* The commands that a driver gives a card, each counted, and each able to go wrong. */
#include <linux/wait.h>

#include "hardware.h"

static DECLARE_WAIT_QUEUE_HEAD(hung_commands);

void firmware_recheck_hangs(void)
{
	wake_up_all(&hung_commands);
}

/* As in mlx5, no signal ends the wait, not even SIGKILL. Setting @seconds to zero does. */
void firmware_hang(struct lab_node *card, const u32 *seconds)
{
	wait_event_timeout(hung_commands, !READ_ONCE(*seconds) || READ_ONCE(card->detaching),
			   (long)READ_ONCE(*seconds) * HZ);
}

static int await_command(struct lab_node *card, const u32 *seconds, u32 *failures)
{
	firmware_hang(card, seconds);

	guard(spinlock_irqsave)(&iblab_lock);
	return take_one(failures) ? -EIO : 0;
}

int iblab_write_description(struct lab_node *card, const char text[DESCRIPTION_SIZE])
{
	struct node_settings *settings = &card->settings;
	bool changed;
	int error;

	scoped_guard(spinlock_irqsave, &iblab_lock)
		card->counters.writes++;
	if (settings->writes == WRITES_REFUSED)
		return -EOPNOTSUPP;
	if (settings->writes == WRITES_FAILING)
		return -EIO;
	error = await_command(card, &settings->hang_writes, &settings->fail_writes);
	if (error || settings->writes == WRITES_DISCARDED)
		return error;

	guard(spinlock_irqsave)(&iblab_lock);
	changed = memcmp(settings->description, text, DESCRIPTION_SIZE);
	memcpy(settings->description, text, DESCRIPTION_SIZE);
	card->counters.written_at = now_us();
	trap_description_written(card, changed);
	return 0;
}
EXPORT_SYMBOL_GPL(iblab_write_description);

int iblab_await_port_query(struct lab_port *port)
{
	struct lab_node *card = port->node;

	scoped_guard(spinlock_irqsave, &iblab_lock)
		port->counters.port_queries++;
	return await_command(card, &card->settings.hang_queries, &card->settings.fail_queries);
}
EXPORT_SYMBOL_GPL(iblab_await_port_query);

void iblab_change_capabilities(struct lab_port *port, u32 set, u32 clear)
{
	u32 old = port->host_capabilities;

	port->host_capabilities = (old | set) & ~clear;
	if (port->host_capabilities != old)
		trap_capabilities_changed(port);
}
EXPORT_SYMBOL_GPL(iblab_change_capabilities);

static void count_host_trap(struct port_counters *counters)
{
	u64 now = now_us();

	if (counters->host_traps++)
		counters->host_trap_gap = min_not_zero(counters->host_trap_gap, now - counters->host_trap_at);
	counters->host_trap_at = now;
}

int iblab_send(struct lab_port *port, struct packet *packet)
{
	bool is_lid_smp = packet->header.mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED;

	if (packet->qp == 0 && port->settings.qp0 == QP0_DENIED)
		return -EPERM;
	if (is_lid_smp && port->settings.lid_smps == LID_SMPS_REFUSED)
		return -EINVAL;

	port->counters.mads++;
	packet->slid = port_lid(port);
	if (packet->qp == 0 && packet->header.method == IB_MGMT_METHOD_TRAP) {
		count_host_trap(&port->counters);
		if (take_one(&port->settings.lose_traps))
			return 0;
	}
	if (is_lid_smp && port->settings.lid_smps == LID_SMPS_LOST)
		return 0;
	if (!sa_fault_takes(port, packet) && !node_records_take_acknowledgement(port, packet))
		wire_send(port, packet);
	return 0;
}
EXPORT_SYMBOL_GPL(iblab_send);
