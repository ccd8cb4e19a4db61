// SPDX-License-Identifier: GPL-2.0
/* The subnet management agent in each node's firmware: as much of it as OpenSM and the diagnostics need. */
#include <linux/sched/signal.h>

#include "hardware.h"

#define OK 0
#define UNSUPPORTED IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB
#define INVALID IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE

#define MULTICAST_TABLE_SIZE 32
#define MELLANOX_EXTENDED_PORT_INFO cpu_to_be16(0xff90)

static bool is_set(const struct ib_smp *smp)
{
	return smp->method == IB_MGMT_METHOD_SET;
}

/* A switch keeps its LID, GUID and P_Keys on port 0. */
static struct lab_port *end_port(struct lab_port *port)
{
	return port->node->sw ? &port->node->ports[0] : port;
}

static u16 node_description(struct lab_port *port, struct ib_smp *smp)
{
	struct node_settings *settings = &port->node->settings;

	if (is_set(smp))
		return UNSUPPORTED;
	memcpy(smp->data, settings->description, DESCRIPTION_SIZE);
	port->counters.name_reads++;
	port->counters.name_read_at = now_us();

	/* Freezes the SM between discovery and bringing the port up, as routing a large fabric does. */
	if (settings->stop_on_name_read) {
		rcu_read_lock();
		kill_pid(find_pid_ns(settings->stop_on_name_read, &init_pid_ns), SIGSTOP, 1);
		rcu_read_unlock();
		settings->stop_on_name_read = 0;
	}
	return OK;
}

static u16 node_info(struct lab_port *port, struct ib_smp *smp)
{
	struct lab_node *node = port->node;

	if (is_set(smp))
		return UNSUPPORTED;
	*(struct ib_node_info *)smp->data = (struct ib_node_info) {
		.base_version = IB_MGMT_BASE_VERSION,
		.class_version = 1,
		.node_type = node->sw ? RDMA_NODE_IB_SWITCH : RDMA_NODE_IB_CA,
		.num_ports = node->port_count,
		.sys_guid = cpu_to_be64(node->settings.system_guid),
		.node_guid = cpu_to_be64(node->guid),
		.port_guid = cpu_to_be64(port_guid(port)),
		.partition_cap = cpu_to_be16(PKEY_COUNT),
		.device_id = cpu_to_be16(node->settings.device_id),
		.local_port_num = port->number,
		.vendor_id = { (u8)(node->guid >> 56), (u8)(node->guid >> 48), (u8)(node->guid >> 40) },
	};
	port->counters.node_info_reads++;
	return OK;
}

static u16 guid_info(struct lab_port *port, struct ib_smp *smp)
{
	memset(smp->data, 0, sizeof(smp->data));
	if (!smp->attr_mod)
		*(__be64 *)smp->data = cpu_to_be64(port_guid(port));
	return OK;
}

static u16 port_info(struct lab_port *port, struct ib_smp *smp)
{
	/* The modifier's upper bits only say which speeds the SM knows of. */
	u8 number = be32_to_cpu(smp->attr_mod);
	struct lab_port *subject;
	bool valid;

	if (number > port->node->port_count)
		return INVALID;
	subject = number ? &port->node->ports[number] : end_port(port);
	valid = !is_set(smp) || port_info_set(subject, smp->data);
	port_info_get(subject, port, smp->data);
	return valid ? OK : INVALID;
}

static u16 pkey_table(struct lab_port *port, struct ib_smp *smp)
{
	/* One block, and none on a switch's outer ports, which enforce no partitions. */
	if (smp->attr_mod)
		return INVALID;
	port = end_port(port);
	if (is_set(smp)) {
		memcpy(port->pkeys, smp->data, sizeof(port->pkeys));
		host_notify(port, IB_EVENT_PKEY_CHANGE);
	}
	memcpy(smp->data, port->pkeys, sizeof(port->pkeys));
	return OK;
}

static u16 switch_info(struct switch_state *sw, struct ib_smp *smp)
{
	__be16 *capacities = (__be16 *)smp->data;
	u8 *state = &sw->info[SWITCH_INFO_STATE_BYTE];

	if (!sw)
		return UNSUPPORTED;
	if (is_set(smp)) {
		/* PortStateChange is cleared by writing 1 to it. */
		u8 change = *state & ~smp->data[SWITCH_INFO_STATE_BYTE] & SWITCH_INFO_PORT_STATE_CHANGE;

		memcpy(sw->info, smp->data, sizeof(sw->info));
		*state = (*state & ~SWITCH_INFO_PORT_STATE_CHANGE) | change;
	}
	memcpy(smp->data, sw->info, sizeof(sw->info));
	capacities[0] = cpu_to_be16(FORWARDING_TABLE_SIZE);
	capacities[2] = cpu_to_be16(MULTICAST_TABLE_SIZE);
	return OK;
}

static u16 forwarding_table(struct switch_state *sw, struct ib_smp *smp)
{
	u32 block = be32_to_cpu(smp->attr_mod);
	u8 *entries;

	if (!sw)
		return UNSUPPORTED;
	if (block >= FORWARDING_TABLE_SIZE / IB_SMP_DATA_SIZE)
		return INVALID;
	entries = &sw->forwarding[block * IB_SMP_DATA_SIZE];
	if (is_set(smp))
		memcpy(entries, smp->data, IB_SMP_DATA_SIZE);
	memcpy(smp->data, entries, IB_SMP_DATA_SIZE);
	return OK;
}

static u16 serve_attribute(struct lab_port *port, struct ib_smp *smp)
{
	switch (smp->attr_id) {
	case IB_SMP_ATTR_NODE_DESC:
		return node_description(port, smp);
	case IB_SMP_ATTR_NODE_INFO:
		return node_info(port, smp);
	case IB_SMP_ATTR_GUID_INFO:
		return guid_info(port, smp);
	case IB_SMP_ATTR_PORT_INFO:
		return port_info(port, smp);
	case IB_SMP_ATTR_PKEY_TABLE:
		return pkey_table(port, smp);
	case IB_SMP_ATTR_SWITCH_INFO:
		return switch_info(port->node->sw, smp);
	case IB_SMP_ATTR_LINEAR_FORWARD_TABLE:
		return forwarding_table(port->node->sw, smp);
	case IB_SMP_ATTR_SL_TO_VL_TABLE:
	case IB_SMP_ATTR_VL_ARB_TABLE:
	case IB_SMP_ATTR_MCAST_FORWARD_TABLE:
		/* These steer no management traffic, so an echo will do. */
		return OK;
	case MELLANOX_EXTENDED_PORT_INFO:
		/* No FDR10. */
		memset(smp->data, 0, sizeof(smp->data));
		return OK;
	default:
		return UNSUPPORTED;
	}
}

/* Turns a request into its response, or returns false for an SMP that is not the firmware's to answer. */
bool iblab_answer_smp(struct lab_port *port, struct ib_smp *smp)
{
	if ((smp->method != IB_MGMT_METHOD_GET && !is_set(smp)) || smp->attr_id == IB_SMP_ATTR_SM_INFO)
		return false;
	smp->status = cpu_to_be16(serve_attribute(port, smp));
	smp->method = IB_MGMT_METHOD_GET_RESP;
	if (smp->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		smp->status |= IB_SMP_DIRECTION;
	return true;
}
EXPORT_SYMBOL_GPL(iblab_answer_smp);
