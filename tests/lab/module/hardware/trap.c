// SPDX-License-Identifier: GPL-2.0
/* The traps that firmware sends. None is repeated: a lost trap stays lost. */
#include "hardware.h"

#define TRAP_LINK_STATE_CHANGED cpu_to_be16(128)
/* Wide, because an emulated guest can lose a second between any two instructions. */
#define BACK_TO_BACK_US (3 * USEC_PER_SEC)

static struct ib_mad_notice_attr *start_trap(struct packet *packet, struct lab_port *port, __be16 number)
{
	static u64 transaction;
	struct ib_mad_notice_attr *notice = (void *)packet->smp.data;

	*packet = (struct packet) {
		.slid = port_lid(port),
		.dlid = be16_to_cpu(port->assigned.sm_lid),
		.smp = {
			.base_version = IB_MGMT_BASE_VERSION,
			.mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED,
			.class_version = 1,
			.method = IB_MGMT_METHOD_TRAP,
			.tid = cpu_to_be64(++transaction),
			.attr_id = IB_SMP_ATTR_NOTICE,
		},
	};
	notice->generic_type = port->node->sw ? IB_NOTICE_TYPE_URGENT : IB_NOTICE_TYPE_INFO;
	notice->prod_type_lsb = port->node->sw ? IB_NOTICE_PROD_SWITCH : IB_NOTICE_PROD_CA;
	notice->trap_num = number;
	notice->issuer_lid = port->assigned.lid;
	return notice;
}

static void send_trap_144(struct lab_port *port, u8 change_flags)
{
	struct packet packet;
	struct ib_mad_notice_attr *notice = start_trap(&packet, port, IB_NOTICE_TRAP_CAP_MASK_CHG);

	notice->details.ntc_144.lid = port->assigned.lid;
	notice->details.ntc_144.local_changes = change_flags ? 1 : 0;
	notice->details.ntc_144.new_cap_mask = cpu_to_be32(port_capabilities(port));
	notice->details.ntc_144.change_flags = change_flags;
	wire_send(port, &packet);
}

/* Cards in this mode stand for the functions of one adapter, whose firmware has room for one trap at a time. */
static bool follows_another_write(void)
{
	static u64 last_write;
	u64 previous = last_write;

	last_write = now_us();
	return last_write - previous < BACK_TO_BACK_US;
}

static bool write_raises_trap(const struct lab_node *card, bool changed)
{
	switch (card->settings.traps) {
	case TRAPS_NEVER:
		return false;
	case TRAPS_ON_CHANGE:
		return changed;
	case TRAPS_NOT_BACK_TO_BACK:
		return !follows_another_write();
	default:
		return true;
	}
}

void trap_description_written(struct lab_node *card, bool changed)
{
	struct lab_port *port;

	if (!write_raises_trap(card, changed))
		return;
	for_each_port(port, card) {
		if (port->state != IB_PORT_ACTIVE || is_ethernet(port))
			continue;
		port->counters.firmware_traps++;
		if (!take_one(&port->settings.lose_traps))
			send_trap_144(port, IB_NOTICE_TRAP_NODE_DESC_CHG);
	}
}

void trap_capabilities_changed(struct lab_port *port)
{
	if (port->state == IB_PORT_ACTIVE)
		send_trap_144(port, 0);
}

void trap_link_changed(struct lab_node *sw)
{
	struct lab_port *port = &sw->ports[0];
	struct packet packet;
	struct ib_mad_notice_attr *notice = start_trap(&packet, port, TRAP_LINK_STATE_CHANGED);

	memcpy(notice->details.raw_data.details, &port->assigned.lid, sizeof(port->assigned.lid));
	wire_send(port, &packet);
}
