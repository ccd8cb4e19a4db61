// SPDX-License-Identifier: GPL-2.0
/* NAME=VALUE settings of nodes and ports. */
#include <linux/string.h>
#include <linux/string_helpers.h>

#include "hardware.h"

struct setting {
	const char *name;
	bool per_port;
	size_t offset;
	bool is_guid;
	size_t text_size;		/* zero for a number or a choice */
	bool text_may_fill;		/* with no NUL at its end */
	const char *const *choices;	/* in the order of their enum */
};

#define NODE(field, ...) { #field, false, offsetof(struct node_settings, field), __VA_ARGS__ }
#define PORT(field, ...) { #field, true, offsetof(struct port_settings, field), __VA_ARGS__ }
#define CHOICES(...) .choices = (const char *const[]) { __VA_ARGS__, NULL }
#define SPEEDS CHOICES("SDR", "DDR", "QDR", "FDR", "EDR", "HDR", "NDR", "XDR")
#define PCIE_SPEEDS CHOICES("2.5", "5", "8", "16", "32", "64", "unknown")
#define WIDTHS CHOICES("1x", "2x", "4x", "8x", "12x")

static const struct setting settings[] = {
	NODE(description, .text_size = DESCRIPTION_SIZE, .text_may_fill = true),
	NODE(factory, .text_size = DESCRIPTION_SIZE, .text_may_fill = true),
	NODE(device, .text_size = NAME_SIZE),
	NODE(pci, .text_size = NAME_SIZE),
	NODE(behind, .text_size = NAME_SIZE),
	NODE(physfn, .text_size = NAME_SIZE),
	NODE(subfunction_of, .text_size = NAME_SIZE),
	NODE(driver, .text_size = NAME_SIZE),
	NODE(fw_ver, .text_size = NAME_SIZE),
	NODE(fw_stored, .text_size = NAME_SIZE),
	NODE(board_id, .text_size = NAME_SIZE),
	NODE(system_guid, .is_guid = true),
	NODE(records, CHOICES("one", "per-plane", "duplicate")),
	NODE(device_id),
	NODE(sfnum),
	NODE(vpd, CHOICES("absent", "plain", "switch-management", "failing")),
	NODE(hang_vpd),
	NODE(pci_vendor),
	NODE(pcie_role, CHOICES("endpoint", "upstream-port", "downstream-port")),
	NODE(pcie_speed, PCIE_SPEEDS),
	NODE(pcie_speed_max, PCIE_SPEEDS),
	NODE(pcie_width),
	NODE(pcie_width_max),
	NODE(attributes, CHOICES("present", "missing")),
	NODE(uevents, CHOICES("sent", "suppressed")),
	NODE(traps, CHOICES("while-active", "never", "on-change", "not-back-to-back")),
	NODE(writes, CHOICES("stored", "refused", "discarded", "failing")),
	NODE(hang_writes),
	NODE(fail_writes),
	NODE(hang_queries),
	NODE(fail_queries),
	NODE(lose_name_reads),
	NODE(stop_on_name_read),
	PORT(link, CHOICES("infiniband", "multiplane", "omnipath", "ethernet", "switchdev")),
	PORT(qp0, CHOICES("works", "absent", "denied")),
	PORT(lid_smps, CHOICES("work", "lost", "refused")),
	PORT(sm_disabled, CHOICES("no", "yes")),
	PORT(has_smi, CHOICES("absent", "0", "1")),
	PORT(grh, CHOICES("optional", "required")),
	PORT(ipoib, CHOICES("no", "yes")),
	PORT(sa, CHOICES("answers", "distrustful", "busy", "no-record", "silent", "rerouting", "unsupported")),
	PORT(lose_traps),
	PORT(lose_sa_queries),
	PORT(unassigned_lid),
	PORT(lost_link, CHOICES("keeps-lids", "clears-lids")),
	PORT(link_downed),
	PORT(speed, SPEEDS),
	PORT(speed_enabled, SPEEDS),
	PORT(cable_speed, SPEEDS),
	PORT(width, WIDTHS),
	PORT(width_enabled, WIDTHS),
	PORT(cable_width, WIDTHS),
};

/* Any byte can be given as \xNN. */
static int store_text(const struct setting *setting, char *field, char *value)
{
	char text[DESCRIPTION_SIZE + 2] = {};
	size_t length = string_unescape(value, text, sizeof(text), UNESCAPE_HEX);

	if (length + !setting->text_may_fill > setting->text_size)
		return -E2BIG;
	memcpy(field, text, setting->text_size);
	return 0;
}

static int store(const struct setting *setting, void *structure, char *value)
{
	void *field = structure + setting->offset;
	int choice;

	if (setting->text_size)
		return store_text(setting, field, value);
	if (setting->is_guid)
		return kstrtou64(value, 0, field);
	if (!setting->choices)
		return kstrtou32(value, 0, field);
	choice = match_string(setting->choices, -1, value);
	if (choice < 0)
		return choice;
	*(u32 *)field = choice;
	return 0;
}

static const struct setting *setting_find(const char *name)
{
	int index;

	for (index = 0; index < ARRAY_SIZE(settings); index++)
		if (!strcmp(settings[index].name, name))
			return &settings[index];
	return NULL;
}

/* A port's setting goes to every port of the node, unless @only_port is given. */
int setting_apply(struct lab_node *node, struct lab_port *only_port, char *assignment)
{
	const struct setting *setting = setting_find(strsep(&assignment, "="));
	int number, error = 0;

	if (!setting || !assignment)
		return -EINVAL;

	guard(spinlock_irqsave)(&iblab_lock);
	if (!setting->per_port)
		return store(setting, &node->settings, assignment);
	if (only_port)
		return store(setting, &only_port->settings, assignment);
	for (number = 0; number <= node->port_count && !error; number++)
		error = store(setting, &node->ports[number].settings, assignment);
	return error;
}
