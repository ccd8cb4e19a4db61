// SPDX-License-Identifier: GPL-2.0
/* A port as the SM sees it, in the PortInfo attribute, and as its driver does. */
#include "hardware.h"

/* The kernel's struct has only padding where the extended speeds are. */
union full_port_info {
	struct ib_port_info base;
	struct {
		u8 named_by_the_kernel[offsetofend(struct ib_port_info, link_roundtrip_latency)];
		__be16 cap_mask2;
		u8 extended_active_supported;
		u8 extended_enabled;
	};
};
static_assert(sizeof(union full_port_info) == IB_SMP_DATA_SIZE);

/* From Linux 6.12's headers; 6.1 has no names for XDR, nor 5.10 for NDR. */
#define CAP2_NDR BIT(10)
#define CAP2_EXTENDED_SPEEDS2 BIT(11)
#define CAP2_XDR BIT(12)
#define KERNEL_SPEED_XDR 256

/* Byte 56, which the kernel's struct calls reserved. The active value is the one that mlx5 takes for XDR. */
#define XDR_ACTIVE 0x20
#define XDR_SUPPORTED 0x08
#define XDR_ENABLED 0x01

#define CLIENT_REREGISTER 0x80
#define GUID_COUNT 1

static const u8 wire_widths[] = {
	[WIDTH_1X] = IB_WIDTH_1X, [WIDTH_2X] = IB_WIDTH_2X, [WIDTH_4X] = IB_WIDTH_4X,
	[WIDTH_8X] = IB_WIDTH_8X, [WIDTH_12X] = IB_WIDTH_12X,
};

static const u16 kernel_speeds[] = {
	[SDR] = IB_SPEED_SDR, [DDR] = IB_SPEED_DDR, [QDR] = IB_SPEED_QDR, [FDR] = IB_SPEED_FDR,
	[EDR] = IB_SPEED_EDR, [HDR] = IB_SPEED_HDR, [NDR] = IB_SPEED_NDR, [XDR] = KERNEL_SPEED_XDR,
};

u32 port_capabilities(const struct lab_port *port)
{
	u32 mask = IB_PORT_TRAP_SUP | IB_PORT_SL_MAP_SUP | IB_PORT_SYS_IMAGE_GUID_SUP | port->host_capabilities;

	if (!port->node->sw)
		mask |= IB_PORT_CM_SUP | IB_PORT_CAP_MASK_NOTICE_SUP | IB_PORT_CLIENT_REG_SUP |
			IB_PORT_OTHER_LOCAL_CHANGES_SUP;
	if (port->settings.sm_disabled)
		mask |= IB_PORT_SM_DISABLED;
	if (port->settings.speed >= FDR)
		mask |= IB_PORT_EXTENDED_SPEEDS_SUP;
	if (port->settings.speed >= HDR)
		mask |= IB_PORT_CAP_MASK2_SUP;
	return mask;
}

static u16 port_capabilities2(const struct lab_port *port)
{
	u16 mask = 0;

	if (port->settings.speed >= HDR)
		mask |= IB_PORT_LINK_WIDTH_2X_SUP | IB_PORT_LINK_SPEED_HDR_SUP;
	if (port->settings.speed >= NDR)
		mask |= CAP2_NDR;
	if (port->settings.speed >= XDR)
		mask |= CAP2_EXTENDED_SPEEDS2 | CAP2_XDR;
	return mask;
}

static u8 physical_state(const struct lab_port *port)
{
	return port->state == IB_PORT_DOWN ? IB_PORT_PHYS_STATE_POLLING : IB_PORT_PHYS_STATE_LINK_UP;
}

static u8 wire_widths_up_to(const struct lab_port *port, enum link_width widest)
{
	unsigned long widths = link_widths_up_to(port, widest);
	u8 mask = 0;
	int width;

	for_each_set_bit(width, &widths, ARRAY_SIZE(wire_widths))
		mask |= wire_widths[width];
	return mask;
}

/* Each of PortInfo's speed fields covers the speeds from @first to @last, with a bit for each. */
static u8 speeds_up_to(enum link_speed speed, enum link_speed first, enum link_speed last)
{
	return speed < first ? 0 : GENMASK(min(speed, last) - first, 0);
}

static u8 speed_bit(enum link_speed speed, enum link_speed first, enum link_speed last)
{
	return speed < first ? 0 : BIT(min(speed, last) - first);
}

static void fill_link(const struct lab_port *port, union full_port_info *info)
{
	enum link_speed supported = port->settings.speed;
	enum link_speed enabled = min(port->settings.speed, port->settings.speed_enabled);
	enum link_speed active = link_active_speed(port);

	info->base.link_width_supported = wire_widths_up_to(port, port->settings.width);
	info->base.link_width_enabled = wire_widths_up_to(port, port->settings.width_enabled);
	info->base.link_width_active = wire_widths[link_active_width(port)];
	info->base.linkspeed_portstate = speeds_up_to(supported, SDR, QDR) << 4 | port->state;
	info->base.linkspeedactive_enabled = speed_bit(active, SDR, QDR) << 4 | speeds_up_to(enabled, SDR, QDR);
	info->extended_active_supported = speed_bit(active, FDR, NDR) << 4 | speeds_up_to(supported, FDR, NDR);
	info->extended_enabled = speeds_up_to(enabled, FDR, NDR);
	info->base.resv = (active == XDR ? XDR_ACTIVE : 0) | (supported == XDR ? XDR_SUPPORTED : 0) |
			  (enabled == XDR ? XDR_ENABLED : 0);
	info->base.portphysstate_linkdown = physical_state(port) << 4 | IB_PORT_PHYS_STATE_POLLING;
}

void port_info_get(const struct lab_port *port, const struct lab_port *asked_through, u8 *data)
{
	union full_port_info info = { .base = port->assigned };
	/* A switch's outer ports have no capabilities of their own. */
	bool is_end_port = !port->node->sw || port->number == 0;

	info.base.cap_mask = cpu_to_be32(is_end_port ? port_capabilities(port) : 0);
	info.cap_mask2 = cpu_to_be16(is_end_port ? port_capabilities2(port) : 0);
	info.base.guid_cap = is_end_port ? GUID_COUNT : 0;
	info.base.local_port_num = asked_through->number;
	info.base.vlcap_inittype = ONE_DATA_VL << 4;
	info.base.inittypereply_mtucap = IB_MTU_4096;
	fill_link(port, &info);
	memcpy(data, &info, IB_SMP_DATA_SIZE);
}

static bool change_state(struct lab_port *port, enum ib_port_state wanted)
{
	if (wanted == IB_PORT_NOP)
		return true;
	if (wanted == IB_PORT_DOWN)
		link_retrain(port);
	else if ((wanted == IB_PORT_ARMED || wanted == IB_PORT_ACTIVE) && wanted == port->state + 1)
		link_set_state(port, wanted);
	else
		return false;
	return true;
}

/* As with mlx4 and mlx5, a new SM LID raises no event. The enabled speeds and widths stay the settings'. */
bool port_info_set(struct lab_port *port, const u8 *data)
{
	struct ib_port_info old = port->assigned, *new = &port->assigned;

	memcpy(new, data, sizeof(*new));
	if (new->gid_prefix != old.gid_prefix)
		host_notify(port, IB_EVENT_GID_CHANGE);
	if (new->lid != old.lid)
		host_notify(port, IB_EVENT_LID_CHANGE);
	if (new->clientrereg_resv_subnetto & CLIENT_REREGISTER)
		host_notify(port, IB_EVENT_CLIENT_REREGISTER);
	new->clientrereg_resv_subnetto &= ~CLIENT_REREGISTER;
	return change_state(port, new->linkspeed_portstate & 0xf);
}

void iblab_read_port(struct lab_port *port, struct ib_port_attr *attr)
{
	attr->state = port->state;
	attr->phys_state = physical_state(port);
	attr->subnet_prefix = be64_to_cpu(port->assigned.gid_prefix);
	attr->lid = port_lid(port) ?: port->settings.unassigned_lid;
	attr->sm_lid = be16_to_cpu(port->assigned.sm_lid);
	attr->sm_sl = port->assigned.neighbormtu_mastersmsl & 0xf;
	attr->subnet_timeout = port->assigned.clientrereg_resv_subnetto & 0x1f;
	attr->port_cap_flags = port_capabilities(port);
	attr->port_cap_flags2 = port_capabilities2(port);
	attr->active_speed = kernel_speeds[link_active_speed(port)];
	attr->active_width = wire_widths[link_active_width(port)];
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = IB_MTU_4096;
	attr->max_vl_num = ONE_DATA_VL;
}
EXPORT_SYMBOL_GPL(iblab_read_port);
