// SPDX-License-Identifier: GPL-2.0
/* A card as ib_core sees it: the device, its ports and its sysfs attributes. */
#include <rdma/ib_pma.h>

#include "driver.h"

#if HAVE_LINUX(6, 1)
#include <rdma/ib_sysfs.h>
#endif

#define INFINIBAND_GIDS 1
#define ETHERNET_GIDS 8

static int query_device(struct ib_device *ib, struct ib_device_attr *attr, struct ib_udata *udata)
{
	struct lab_node *card = to_card_device(ib)->card;

	*attr = (struct ib_device_attr) {
		.sys_image_guid = cpu_to_be64(card->settings.system_guid),
		.vendor_id = card->guid >> 40,
		.vendor_part_id = card->settings.device_id,
#if HAVE_LINUX(6, 1)
		.kernel_cap_flags = IBK_LOCAL_DMA_LKEY,
#else
		.device_cap_flags = IB_DEVICE_LOCAL_DMA_LKEY,
#endif
		.max_pkeys = PKEY_COUNT,
	};
	return 0;
}

/* As in mlx5, sysfs shows the kernel's copy, which changes once firmware has taken the text. */
static int modify_device(struct ib_device *ib, int mask, struct ib_device_modify *change)
{
	struct lab_node *card = to_card_device(ib)->card;
	int error;

	if (mask != IB_DEVICE_MODIFY_NODE_DESC)
		return -EOPNOTSUPP;
	error = iblab_write_description(card, change->node_desc);
	if (!error && card->settings.writes == WRITES_STORED)
		memcpy(ib->node_desc, change->node_desc, DESCRIPTION_SIZE);
	return error;
}

/* Such a port is for raw Ethernet only: it has no GIDs, P_Keys or management datagrams. */
static bool is_switchdev(const struct lab_port *port)
{
	return port->settings.link == LINK_SWITCHDEV;
}

static int gid_count(const struct lab_port *port)
{
	if (is_switchdev(port))
		return 0;
	return is_ethernet(port) ? ETHERNET_GIDS : INFINIBAND_GIDS;
}

static int pkey_count(const struct lab_port *port)
{
	return is_switchdev(port) ? 0 : PKEY_COUNT;
}

/* mlx5 shows both devices of a multi-plane card with a mask that is not the one its SM holds. */
static u32 multiplane_capabilities(const struct card_device *device, u32 mask)
{
	return device->is_smi ? mask & ~IB_PORT_CM_SUP : (mask | IB_PORT_SM_DISABLED) & ~IB_PORT_SM;
}

static int query_port(struct ib_device *ib, port_number number, struct ib_port_attr *attr)
{
	struct card_device *device = to_card_device(ib);
	struct lab_port *port = hardware_port(ib, number);
	/* The kernel's own queries are neither counted nor spoilt, so that the counts are the programs'. */
	bool from_program = !(current->flags & PF_KTHREAD) && current != device->registering_task;
	int error = from_program ? iblab_await_port_query(port) : 0;

	if (error)
		return error;
	guard(spinlock_irqsave)(&iblab_lock);
	iblab_read_port(port, attr);
	attr->gid_tbl_len = gid_count(port);
	attr->pkey_tbl_len = pkey_count(port);
	if (port->settings.link == LINK_MULTIPLANE)
		attr->port_cap_flags = multiplane_capabilities(device, attr->port_cap_flags);
	return 0;
}

static int modify_port(struct ib_device *ib, port_number number, int mask, struct ib_port_modify *change)
{
	guard(spinlock_irqsave)(&iblab_lock);
	iblab_change_capabilities(hardware_port(ib, number), change->set_port_cap_mask, change->clr_port_cap_mask);
	return 0;
}

static u32 core_capabilities(const struct card_device *device, const struct port_settings *settings)
{
	u32 flags = settings->link == LINK_OMNIPATH ? RDMA_CORE_PORT_INTEL_OPA : RDMA_CORE_PORT_IBA_IB;

	if (device->is_smi)
		return RDMA_CORE_CAP_IB_MAD | RDMA_CORE_CAP_IB_SMI;
	if (settings->link == LINK_ETHERNET)
		return RDMA_CORE_PORT_IBA_ROCE;
	if (settings->link == LINK_SWITCHDEV)
		return RDMA_CORE_PORT_RAW_PACKET;
	if (settings->link == LINK_MULTIPLANE || settings->qp0 == QP0_ABSENT)
		flags &= ~RDMA_CORE_CAP_IB_SMI;
	if (settings->grh)
		flags |= RDMA_CORE_CAP_IB_GRH_REQUIRED;
	return flags;
}

static int get_port_immutable(struct ib_device *ib, port_number number, struct ib_port_immutable *immutable)
{
	struct lab_port *port = hardware_port(ib, number);

	immutable->gid_tbl_len = gid_count(port);
	immutable->pkey_tbl_len = pkey_count(port);
	immutable->core_cap_flags = core_capabilities(to_card_device(ib), &port->settings);
	if (!is_switchdev(port))
		immutable->max_mad_size = port->settings.link == LINK_OMNIPATH ? OPA_MGMT_MAD_SIZE : IB_MGMT_MAD_SIZE;
	return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device *ib, port_number number)
{
	return is_ethernet(hardware_port(ib, number)) ? IB_LINK_LAYER_ETHERNET : IB_LINK_LAYER_INFINIBAND;
}

static int query_gid(struct ib_device *ib, port_number number, int index, union ib_gid *gid)
{
	struct lab_port *port = hardware_port(ib, number);

	guard(spinlock_irqsave)(&iblab_lock);
	gid->global.subnet_prefix = port->assigned.gid_prefix;
	gid->global.interface_id = cpu_to_be64(port_guid(port));
	return 0;
}

static int query_pkey(struct ib_device *ib, port_number number, u16 index, u16 *pkey)
{
	if (index >= PKEY_COUNT)
		return -EINVAL;
	guard(spinlock_irqsave)(&iblab_lock);
	*pkey = be16_to_cpu(hardware_port(ib, number)->pkeys[index]);
	return 0;
}

/* What ib_core asks for when a file in ports/N/counters is read. All but link_downed stay at zero. */
static int read_counters(struct lab_port *port, struct ib_pma_mad *reply)
{
	struct ib_pma_portcounters *counters = (void *)reply->data;

	if (iblab_await_port_query(port))
		return IB_MAD_RESULT_FAILURE;
	counters->link_downed_counter = min_t(u32, port->settings.link_downed, U8_MAX);
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

/* As in mlx5, firmware answers the SMPs that a host sends to its own port, and swallows TrapRepress. */
static int process_mad(struct ib_device *ib, int flags, port_number number, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey_index)
{
	u8 class = in->mad_hdr.mgmt_class;

	if (class == IB_MGMT_CLASS_PERF_MGMT && in->mad_hdr.attr_id == IB_PMA_PORT_COUNTERS && !wc)
		return read_counters(hardware_port(ib, number), (struct ib_pma_mad *)out);
	if (class != IB_MGMT_CLASS_SUBN_LID_ROUTED && class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		return IB_MAD_RESULT_SUCCESS;
	if (in->mad_hdr.method == IB_MGMT_METHOD_TRAP_REPRESS)
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;

	*out = *in;
	guard(spinlock_irqsave)(&iblab_lock);
	if (iblab_answer_smp(hardware_port(ib, number), (struct ib_smp *)out))
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
	return IB_MAD_RESULT_SUCCESS;
}

static void get_dev_fw_str(struct ib_device *ib, char *text)
{
	strscpy(text, to_card_device(ib)->card->settings.fw_ver, IB_FW_VERSION_NAME_MAX);
}

static const struct node_settings *settings_of(struct device *dev)
{
	return &rdma_device_to_drv_device(dev, struct card_device, ib)->card->settings;
}

static ssize_t hca_type_show(struct device *dev, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "MT%u\n", settings_of(dev)->device_id);
}
static DEVICE_ATTR_RO(hca_type);

static ssize_t board_id_show(struct device *dev, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "%s\n", settings_of(dev)->board_id);
}
static DEVICE_ATTR_RO(board_id);

static ssize_t hw_rev_show(struct device *dev, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "0\n");
}
static DEVICE_ATTR_RO(hw_rev);

static struct attribute *attributes[] = {
	&dev_attr_hca_type.attr, &dev_attr_board_id.attr, &dev_attr_hw_rev.attr, NULL,
};

static const struct attribute_group attribute_group = { .attrs = attributes };

#if HAVE_LINUX(6, 1)
/* Only NVIDIA's own ib_core has this file. */
static ssize_t has_smi_show(struct ib_device *ib, u32 number, struct ib_port_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "%d\n", hardware_port(ib, number)->settings.has_smi == HAS_SMI_YES);
}
static IB_PORT_ATTR_RO(has_smi);

static umode_t has_smi_mode(struct kobject *directory, struct attribute *attr, int index)
{
	u32 number;
	struct ib_device *ib = ib_port_sysfs_get_ibdev_kobj(directory, &number);

	return hardware_port(ib, number)->settings.has_smi == HAS_SMI_ABSENT ? 0 : attr->mode;
}

static struct attribute *port_attributes[] = { &ib_port_attr_has_smi.attr, NULL };

static const struct attribute_group port_group = { .attrs = port_attributes, .is_visible = has_smi_mode };

static const struct attribute_group *port_groups[] = { &port_group, NULL };
#endif

/* As with mlx5, having this is what lets the device change its network namespace. */
static void disassociate_ucontext(struct ib_ucontext *context)
{
}

/* Takes away or puts back ib_core's own attributes, which Linux 4.19 adds only after the uevent. */
int card_device_follow_settings(struct card_device *device)
{
	bool missing = device->card->settings.attributes == ATTRIBUTES_MISSING;
	struct device *dev = &device->ib.dev;

	if (missing == device->attributes_missing)
		return 0;
	device->attributes_missing = missing;
	if (!missing)
		return sysfs_create_group(&dev->kobj, dev->groups[0]);
	sysfs_remove_group(&dev->kobj, dev->groups[0]);
	return 0;
}

/* ib_core calls this once the device is in sysfs, and before its uevent. */
static int enable_driver(struct ib_device *ib)
{
	return to_card_device(ib)->is_smi ? 0 : card_device_follow_settings(to_card_device(ib));
}

static const struct ib_device_ops device_operations = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_UNKNOWN,
#if HAVE_LINUX(6, 1)
	.device_group = &attribute_group,
	.port_groups = port_groups,
#endif
	.enable_driver = enable_driver,
	.query_device = query_device,
	.modify_device = modify_device,
	.query_port = query_port,
	.modify_port = modify_port,
	.get_port_immutable = get_port_immutable,
	.get_link_layer = get_link_layer,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.process_mad = process_mad,
	.get_dev_fw_str = get_dev_fw_str,
	.disassociate_ucontext = disassociate_ucontext,
};

struct card_device *card_device_create(struct lab_node *card, const char *name, struct card_device *smi_parent)
{
	struct card_device *device = ib_alloc_device(card_device, ib);
	struct ib_device *ib;
	int error;

	if (!device)
		return ERR_PTR(-ENOMEM);
	device->card = card;
	device->is_smi = smi_parent;
	ib = &device->ib;
	ib->node_type = RDMA_NODE_IB_CA;
	ib->node_guid = cpu_to_be64(card->guid);
	ib->phys_port_cnt = card->port_count;
	ib->num_comp_vectors = 1;
	ib->dev.parent = card->parent;
	write_pnet(&ib->coredev.rdma_net, card->host_net);
	scoped_guard(spinlock_irqsave, &iblab_lock)
		memcpy(ib->node_desc, card->settings.description, DESCRIPTION_SIZE);
#if HAVE_LINUX(6, 12)
	/* What `rdma dev add NAME type SMI parent DEV` would leave; Debian 12's rdma is too old for that. */
	if (smi_parent) {
		ib->type = RDMA_DEVICE_TYPE_SMI;
		ib->parent = &smi_parent->ib;
	}
#endif
#if !HAVE_LINUX(6, 1)
	rdma_set_device_sysfs_group(ib, &attribute_group);
#endif
	ib_set_device_ops(ib, &device_operations);
	ib_set_device_ops(ib, &queue_operations);

	/* With no DMA device, the addresses in work requests are plain pointers. */
	device->registering_task = current;
	error = ib_register_device(ib, name, NULL);
	device->registering_task = NULL;
	if (error) {
		ib_dealloc_device(ib);
		return ERR_PTR(error);
	}
	return device;
}

void card_device_destroy(struct card_device *device)
{
	if (!device)
		return;
	device->registering_task = current;
	ib_unregister_device(&device->ib);
	ib_dealloc_device(&device->ib);
}
