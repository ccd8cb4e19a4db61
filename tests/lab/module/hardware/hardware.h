/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IBLAB_HARDWARE_H
#define IBLAB_HARDWARE_H

#include "../iblab.h"

#define PERMISSIVE_LID 0xffff
#define PKEY_FULL_MEMBER 0x8000
#define ONE_DATA_VL 1

/* SwitchInfo's PortStateChange bit. */
#define SWITCH_INFO_STATE_BYTE 11
#define SWITCH_INFO_PORT_STATE_CHANGE 0x04

/* main.c. control_mutex is held over each command, and over the driver's coming and going. */
extern struct mutex control_mutex;
int attach_driver(struct lab_node *card, struct net *net);
void detach_driver(struct lab_node *card);
int add_smi_device(struct lab_node *card, const char *name);
int host_follow_settings(struct lab_node *card);
void host_receive(struct lab_port *port, const struct packet *packet, u16 pkey_index);
void host_notify(struct lab_port *port, enum ib_event_type event);

/* node.c */
extern struct list_head nodes;
struct lab_node *node_create(const char *name, u8 port_count, bool is_switch);
struct lab_node *node_find(const char *name);
void node_reset(struct lab_node *card);
void nodes_destroy(void);

/* parent.c */
int parents_init(void);
void parents_exit(void);
int parent_create(struct lab_node *card);
void parent_destroy(struct lab_node *card);

/* vpd.c */
int vpd_create(struct lab_node *card);
void vpd_destroy(struct lab_node *card);

/* firmware.c */
void firmware_recheck_hangs(void);
void firmware_hang(struct lab_node *card, const u32 *seconds);

/* control.c, report.c and settings.c */
extern struct proc_dir_entry *proc_directory;
int control_create(void);
int report_create(struct lab_node *node);
int setting_apply(struct lab_node *node, struct lab_port *only_port, char *assignment);

/* All that follows needs iblab_lock. */

/* link.c */
int link_plug(struct lab_port *one, struct lab_port *other);
void link_unplug(struct lab_port *port);
void link_retrain(struct lab_port *port);
void link_set_state(struct lab_port *port, enum ib_port_state state);
enum link_speed link_active_speed(const struct lab_port *port);
enum link_width link_active_width(const struct lab_port *port);
u8 link_widths_up_to(const struct lab_port *port, enum link_width widest);

/* wire.c */
void wire_send(struct lab_port *from, struct packet *packet);

/* port_info.c */
u32 port_capabilities(const struct lab_port *port);
void port_info_get(const struct lab_port *port, const struct lab_port *asked_through, u8 *data);
bool port_info_set(struct lab_port *port, const u8 *data);

/* trap.c */
void trap_description_written(struct lab_node *card, bool changed);
void trap_capabilities_changed(struct lab_port *port);
void trap_link_changed(struct lab_node *sw);

/* sa_faults.c */
bool sa_fault_takes(struct lab_port *port, struct packet *packet);

/* node_records.c */
bool node_records_take_reply(struct lab_port *port, struct packet *packet, u16 pkey_index);
bool node_records_take_acknowledgement(struct lab_port *port, const struct packet *packet);

/* Addresses a packet to where it came from. */
static inline void turn_around(struct packet *packet)
{
	packet->header.method ^= IB_MGMT_METHOD_RESP;
	swap(packet->slid, packet->dlid);
	swap(packet->grh.sgid, packet->grh.dgid);
}

/* Wall-clock time, so that scenarios can compare it with their own. */
static inline u64 now_us(void)
{
	return ktime_to_us(ktime_get_real());
}

/* Counts a "the next N" setting down, and tells whether this was one of them. */
static inline bool take_one(u32 *remaining)
{
	if (!*remaining)
		return false;
	--*remaining;
	return true;
}

#endif
