/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Virtual InfiniBand hardware, for tests only.
 *
 * iblab.ko (hardware/) is the cards, switches and cables, and knows nothing of ib_core.
 * iblab_ib.ko (driver/) presents cards to ib_core. This header is what the two share.
 */
#ifndef IBLAB_H
#define IBLAB_H

#include <linux/proc_fs.h>
#include <linux/version.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

/* The lab's kernels are 5.10, 6.1, 6.12 and the newest; a change is dated by the first of those that has it. */
#define HAVE_LINUX(major, minor) (LINUX_VERSION_CODE >= KERNEL_VERSION(major, minor, 0))

#if !HAVE_LINUX(6, 1)
#define pde_data PDE_DATA
#endif

#define NAME_SIZE 32
#define DESCRIPTION_SIZE IB_DEVICE_NODE_DESC_MAX
#define PKEY_COUNT 32
#define FORWARDING_TABLE_SIZE 0xc000	/* every unicast LID */

enum link_kind { LINK_INFINIBAND, LINK_MULTIPLANE, LINK_OMNIPATH, LINK_ETHERNET, LINK_SWITCHDEV };
enum link_speed { SDR, DDR, QDR, FDR, EDR, HDR, NDR, XDR };
enum link_width { WIDTH_1X, WIDTH_2X, WIDTH_4X, WIDTH_8X, WIDTH_12X };
enum pcie_speed { PCIE_GEN1, PCIE_GEN2, PCIE_GEN3, PCIE_GEN4, PCIE_GEN5, PCIE_GEN6, PCIE_UNKNOWN };
enum pcie_role { PCIE_ENDPOINT, PCIE_UPSTREAM_PORT, PCIE_DOWNSTREAM_PORT };
enum vpd_mode { VPD_ABSENT, VPD_PLAIN, VPD_SWITCH_MANAGEMENT, VPD_FAILING };
enum qp0_mode { QP0_WORKS, QP0_ABSENT, QP0_DENIED };
enum sa_mode { SA_ANSWERS, SA_DISTRUSTFUL, SA_BUSY, SA_NO_RECORD, SA_SILENT, SA_REROUTING, SA_OFF };
enum record_mode { RECORDS_ONE, RECORDS_PER_PLANE, RECORDS_DUPLICATE };
enum lid_smp_mode { LID_SMPS_WORK, LID_SMPS_LOST, LID_SMPS_REFUSED };
enum has_smi_mode { HAS_SMI_ABSENT, HAS_SMI_NO, HAS_SMI_YES };
enum lost_link_mode { LOST_LINK_KEEPS_LIDS, LOST_LINK_CLEARS_LIDS };
enum write_mode { WRITES_STORED, WRITES_REFUSED, WRITES_DISCARDED, WRITES_FAILING };
enum attribute_mode { ATTRIBUTES_PRESENT, ATTRIBUTES_MISSING };
enum uevent_mode { UEVENTS_SENT, UEVENTS_SUPPRESSED };
enum trap_mode { TRAPS_WHILE_ACTIVE, TRAPS_NEVER, TRAPS_ON_CHANGE, TRAPS_NOT_BACK_TO_BACK };

/* docs/lab.md says what each setting and counter means. Choices are u32, for settings.c. */
struct port_settings {
	u32 link;
	u32 qp0;
	u32 lid_smps;
	u32 sm_disabled;
	u32 has_smi;
	u32 grh;
	u32 ipoib;
	u32 sa;
	u32 lose_traps;
	u32 lose_sa_queries;
	u32 unassigned_lid;
	u32 lost_link;
	u32 link_downed;
	u32 speed, speed_enabled, cable_speed;
	u32 width, width_enabled, cable_width;
};

struct node_settings {
	char description[DESCRIPTION_SIZE];
	char factory[DESCRIPTION_SIZE];
	char device[NAME_SIZE];
	char pci[NAME_SIZE];
	char behind[NAME_SIZE];
	char physfn[NAME_SIZE];
	char subfunction_of[NAME_SIZE];
	char driver[NAME_SIZE];
	char fw_ver[NAME_SIZE];
	char fw_stored[NAME_SIZE];
	char board_id[NAME_SIZE];
	u64 system_guid;
	u32 records;
	u32 device_id;
	u32 sfnum;
	u32 vpd, hang_vpd;
	u32 pci_vendor;
	u32 pcie_role;
	u32 pcie_speed, pcie_speed_max;
	u32 pcie_width, pcie_width_max;
	u32 attributes;
	u32 uevents;
	u32 traps;
	u32 writes;
	u32 hang_writes, fail_writes;
	u32 hang_queries, fail_queries;
	u32 lose_name_reads;
	u32 stop_on_name_read;
};

struct port_counters {
	u64 mads;
	u64 host_traps;
	u64 firmware_traps;
	u64 sa_queries;
	u64 sa_probes;
	u64 port_queries;
	u64 name_reads;
	u64 node_info_reads;
	/* Microseconds; zero until there is something to tell. */
	u64 host_trap_gap, host_trap_at, active_at, name_read_at;
};

struct node_counters {
	u64 writes;
	u64 vpd_reads;
	u64 attached_at, written_at;
};

struct lab_port {
	struct lab_node *node;
	u8 number;
	struct lab_port *peer;
	enum ib_port_state state;
	u32 host_capabilities;
	/* PortInfo as the SM last set it. Fields that are the hardware's to tell are filled in on reading. */
	struct ib_port_info assigned;
	__be16 pkeys[PKEY_COUNT];
	struct port_settings settings;
	struct port_counters counters;
};

struct switch_state {
	u8 info[IB_SMP_DATA_SIZE];
	u8 forwarding[FORWARDING_TABLE_SIZE];
};

/* A card, a switch or a PCI Express bridge. Nodes live until the module is unloaded. */
struct lab_node {
	struct list_head list;
	char name[NAME_SIZE];
	u64 guid;
	struct node_settings settings;
	struct node_counters counters;
	struct switch_state *sw;	/* NULL on a card */
	struct net *host_net;		/* set while the card is meant to have a driver */
	struct device *parent;		/* likewise: what sysfs shows as its "device" */
	struct kobject *driver_directory;
	struct lab_node *behind;	/* of a bridge: what was last put behind it */
	struct host *host;		/* the driver's own, set while it has the card */
	bool detaching;
	u8 port_count;
	struct lab_port ports[];		/* from 1; port 0 is a switch's management port */
};

#define for_each_port(port, node) \
	for (port = &(node)->ports[1]; port <= &(node)->ports[(node)->port_count]; port++)

/* A management datagram on a cable. */
struct packet {
	u16 slid, dlid;
	u8 qp;
	u8 sl;
	u16 pkey;
	bool has_grh;
	struct ib_grh grh;
	union {
		struct ib_mad_hdr header;
		struct ib_mad mad;
		struct ib_smp smp;
	};
};

struct card_driver {
	/* These may sleep. */
	int (*probe)(struct lab_node *card);
	void (*remove)(struct lab_node *card);
	int (*add_smi_device)(struct lab_node *card, const char *name);
	int (*follow_settings)(struct lab_node *card);
	/* These are called with iblab_lock held, and only for a card that has a host. */
	void (*receive)(struct lab_port *port, const struct packet *packet, u16 pkey_index);
	void (*notify)(struct lab_port *port, enum ib_event_type event);
};

/* Guards every node, and the driver's queues. A packet goes from end to end under one hold of it. */
extern spinlock_t iblab_lock;

int iblab_register_driver(const struct card_driver *driver);
void iblab_unregister_driver(void);

/* What a driver can ask of firmware. These two may sleep; the rest need iblab_lock. */
int iblab_write_description(struct lab_node *card, const char text[DESCRIPTION_SIZE]);
int iblab_await_port_query(struct lab_port *port);

void iblab_read_port(struct lab_port *port, struct ib_port_attr *attr);
void iblab_change_capabilities(struct lab_port *port, u32 set, u32 clear);
int iblab_send(struct lab_port *port, struct packet *packet);
bool iblab_answer_smp(struct lab_port *port, struct ib_smp *smp);

/* As on real adapters: a lone port shares the node's GUID, and two have their own. */
static inline u64 port_guid(const struct lab_port *port)
{
	const struct lab_node *node = port->node;

	return node->sw || node->port_count == 1 ? node->guid : node->guid + port->number;
}

static inline bool is_ethernet(const struct lab_port *port)
{
	return port->settings.link == LINK_ETHERNET || port->settings.link == LINK_SWITCHDEV;
}

static inline u16 port_lid(const struct lab_port *port)
{
	return be16_to_cpu(port->assigned.lid);
}

#endif
