// SPDX-License-Identifier: GPL-2.0
/*
 * An SA with several NodeRecords for one port, which OpenSM never has. Its replies are edited on their way, so the
 * names in them are still the ones that it holds.
 *
 * A table comes in RMPP segments. Those are taken in and acknowledged here, and the longer table is then handed to
 * the host as fast as it acknowledges.
 */
#include <rdma/ib_sa.h>

#include "hardware.h"

#define PLANES 4
#define TWIN_LID_OFFSET 0x100
#define SA_STATUS_TOO_MANY_RECORDS 0x0400
#define BY_LID BIT(0)
#define BY_PORT_NUMBER BIT(12)
#define MOST_RECORDS 256
#define TABLES_AT_ONCE 16
/* RMPP's lengths count the SA's header, which each segment repeats. */
#define SA_HEADER_SIZE (IB_MGMT_RMPP_DATA - IB_MGMT_SA_DATA)

struct node_record {
	__be16 lid;
	__be16 reserved;
	struct ib_node_info info;
	char description[DESCRIPTION_SIZE];
	u8 padding[4];
} __packed;

struct table {
	struct lab_port *port;
	u16 pkey_index;
	struct packet first_segment;
	u32 segments_taken;
	size_t size;
	struct node_record records[MOST_RECORDS];
};

static struct table tables[TABLES_AT_ONCE];

static struct ib_sa_mad *sa_mad(const struct packet *packet)
{
	return (struct ib_sa_mad *)&packet->mad;
}

static bool is_about_node_records(const struct packet *packet)
{
	return packet->header.mgmt_class == IB_MGMT_CLASS_SUBN_ADM &&
	       be16_to_cpu(packet->header.attr_id) == IB_SA_ATTR_NODE_REC;
}

static bool is_rmpp(const struct packet *packet, u8 type)
{
	const struct ib_rmpp_hdr *rmpp = &sa_mad(packet)->rmpp_hdr;

	return rmpp->rmpp_rtime_flags & IB_MGMT_RMPP_FLAG_ACTIVE && rmpp->rmpp_type == type;
}

static bool any_node_has_several(void)
{
	struct lab_node *node;

	list_for_each_entry(node, &nodes, list)
		if (node->settings.records != RECORDS_ONE)
			return true;
	return false;
}

/* Planes share a LID and differ in their port numbers. With two cards of one GUID it is the other way round. */
static enum record_mode matches(const struct node_record *record, const struct packet *reply)
{
	u64 fields = be64_to_cpu(sa_mad(reply)->sa_hdr.comp_mask);
	struct lab_node *node;

	list_for_each_entry(node, &nodes, list) {
		u64 deciding_field = node->settings.records == RECORDS_PER_PLANE ? BY_PORT_NUMBER : BY_LID;

		if (node->guid == be64_to_cpu(record->info.node_guid) && !(fields & deciding_field))
			return node->settings.records;
	}
	return RECORDS_ONE;
}

static void append(struct table *table, const void *bytes, size_t size)
{
	if (WARN_ON(table->size + size > sizeof(table->records)))
		return;
	memcpy((u8 *)table->records + table->size, bytes, size);
	table->size += size;
}

static void add_records(struct table *table)
{
	struct node_record *record, *end = table->records + table->size / sizeof(*record), copy;

	for (record = table->records; record < end; record++) {
		switch (matches(record, &table->first_segment)) {
		case RECORDS_PER_PLANE:
			record->info.num_ports *= PLANES;
			record->info.local_port_num = (record->info.local_port_num - 1) * PLANES + 1;
			for (copy = *record; copy.info.local_port_num++ % PLANES;)
				append(table, &copy, sizeof(copy));
			break;
		case RECORDS_DUPLICATE:
			copy = *record;
			copy.lid = cpu_to_be16(be16_to_cpu(record->lid) + TWIN_LID_OFFSET);
			append(table, &copy, sizeof(copy));
			break;
		default:
			break;
		}
	}
}

static void deliver(struct table *table, u32 first, u32 last)
{
	u32 count = max_t(u32, DIV_ROUND_UP(table->size, IB_MGMT_SA_DATA), 1), number;

	for (number = first; number <= min(last, count); number++) {
		struct packet packet = table->first_segment;
		struct ib_rmpp_hdr *rmpp = &sa_mad(&packet)->rmpp_hdr;
		size_t offset = (number - 1) * IB_MGMT_SA_DATA;
		size_t size = min_t(size_t, table->size - offset, IB_MGMT_SA_DATA);

		rmpp->seg_num = cpu_to_be32(number);
		rmpp->paylen_newwin = 0;
		ib_set_rmpp_flags(rmpp, IB_MGMT_RMPP_FLAG_ACTIVE);
		if (number == 1) {
			rmpp->rmpp_rtime_flags |= IB_MGMT_RMPP_FLAG_FIRST;
			rmpp->paylen_newwin = cpu_to_be32(table->size + count * SA_HEADER_SIZE);
		}
		if (number == count) {
			rmpp->rmpp_rtime_flags |= IB_MGMT_RMPP_FLAG_LAST;
			rmpp->paylen_newwin = cpu_to_be32(size + SA_HEADER_SIZE);
		}
		memcpy(sa_mad(&packet)->data, (u8 *)table->records + offset, size);
		host_receive(table->port, &packet, table->pkey_index);
	}
}

static struct table *find_table(const struct lab_port *port, const struct packet *packet)
{
	struct table *table;

	for (table = tables; table < tables + TABLES_AT_ONCE; table++)
		if (table->port == port && table->first_segment.header.tid == packet->header.tid)
			return table;
	return NULL;
}

static struct table *start_table(struct lab_port *port, const struct packet *packet, u16 pkey_index)
{
	static unsigned int started;
	struct table *table = find_table(port, packet) ?: &tables[started++ % TABLES_AT_ONCE];

	table->port = port;
	table->pkey_index = pkey_index;
	table->first_segment = *packet;
	table->segments_taken = 0;
	table->size = 0;
	return table;
}

static void take_segment(struct table *table, struct packet *packet)
{
	struct ib_rmpp_hdr *rmpp = &sa_mad(packet)->rmpp_hdr;
	bool is_last = rmpp->rmpp_rtime_flags & IB_MGMT_RMPP_FLAG_LAST;

	if (be32_to_cpu(rmpp->seg_num) == table->segments_taken + 1) {
		table->segments_taken++;
		append(table, sa_mad(packet)->data,
		       is_last ? be32_to_cpu(rmpp->paylen_newwin) - SA_HEADER_SIZE : IB_MGMT_SA_DATA);
		if (is_last) {
			add_records(table);
			deliver(table, 1, 1);
		}
	}
	turn_around(packet);
	rmpp->rmpp_type = IB_MGMT_RMPP_TYPE_ACK;
	ib_set_rmpp_flags(rmpp, IB_MGMT_RMPP_FLAG_ACTIVE);
	rmpp->seg_num = cpu_to_be32(table->segments_taken);
	rmpp->paylen_newwin = cpu_to_be32(table->segments_taken + 1);
	wire_send(table->port, packet);
}

/* Returns true if the packet is not for the host to see. One that is may have been changed. */
bool node_records_take_reply(struct lab_port *port, struct packet *packet, u16 pkey_index)
{
	struct ib_sa_mad *mad = sa_mad(packet);
	struct table *table;

	if (!is_about_node_records(packet) || mad->mad_hdr.status || !any_node_has_several())
		return false;
	if (mad->mad_hdr.method == IB_MGMT_METHOD_GET_RESP && matches((void *)mad->data, packet) != RECORDS_ONE)
		mad->mad_hdr.status = cpu_to_be16(SA_STATUS_TOO_MANY_RECORDS);
	if (mad->mad_hdr.method != IB_SA_METHOD_GET_TABLE_RESP || !is_rmpp(packet, IB_MGMT_RMPP_TYPE_DATA))
		return false;
	table = be32_to_cpu(mad->rmpp_hdr.seg_num) == 1 ? start_table(port, packet, pkey_index) : find_table(port, packet);
	if (table)
		take_segment(table, packet);
	return table;
}

/* Returns true if the host was acknowledging a table that came from here. */
bool node_records_take_acknowledgement(struct lab_port *port, const struct packet *packet)
{
	const struct ib_rmpp_hdr *rmpp = &sa_mad(packet)->rmpp_hdr;
	struct table *table;

	if (!is_about_node_records(packet) || !is_rmpp(packet, IB_MGMT_RMPP_TYPE_ACK))
		return false;
	table = find_table(port, packet);
	if (table)
		deliver(table, be32_to_cpu(rmpp->seg_num) + 1, be32_to_cpu(rmpp->paylen_newwin));
	return table;
}
