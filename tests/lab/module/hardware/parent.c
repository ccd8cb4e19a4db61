// SPDX-License-Identifier: GPL-2.0
/*
 * The device that a card sits on, which sysfs shows as its "device": one of QEMU's PCI devices, or else a directory
 * under /sys/devices/iblab. Either gets the files that the kernel gives a PCI Express function, or a sub-function.
 */
#include <linux/pci.h>

#include "hardware.h"

/* mlx5 numbers its auxiliary devices from here. */
#define FIRST_SUBFUNCTION 2

static struct device *root;

static const struct node_settings *settings_of(struct device *parent)
{
	return &((struct lab_node *)dev_get_drvdata(parent))->settings;
}

/* Both ends of a link tell the same of its present state. */
static const struct node_settings *lower_end(struct device *parent)
{
	const struct lab_node *node = dev_get_drvdata(parent);

	return node->settings.pcie_role == PCIE_DOWNSTREAM_PORT && node->behind ? &node->behind->settings : &node->settings;
}

static ssize_t show_speed(char *buffer, enum pcie_speed speed)
{
	static const char *const rates[] = { "2.5", "5.0", "8.0", "16.0", "32.0", "64.0" };

	if (speed == PCIE_UNKNOWN)
		return sysfs_emit(buffer, "Unknown\n");
	return sysfs_emit(buffer, "%s GT/s PCIe\n", rates[speed]);
}

static ssize_t current_link_speed_show(struct device *parent, struct device_attribute *attr, char *buffer)
{
	return show_speed(buffer, lower_end(parent)->pcie_speed);
}
static DEVICE_ATTR_RO(current_link_speed);

static ssize_t max_link_speed_show(struct device *parent, struct device_attribute *attr, char *buffer)
{
	return show_speed(buffer, settings_of(parent)->pcie_speed_max);
}
static DEVICE_ATTR_RO(max_link_speed);

static ssize_t current_link_width_show(struct device *parent, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "%u\n", lower_end(parent)->pcie_width);
}
static DEVICE_ATTR_RO(current_link_width);

static ssize_t max_link_width_show(struct device *parent, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "%u\n", settings_of(parent)->pcie_width_max);
}
static DEVICE_ATTR_RO(max_link_width);

static struct attribute *link_attributes[] = {
	&dev_attr_current_link_speed.attr, &dev_attr_max_link_speed.attr,
	&dev_attr_current_link_width.attr, &dev_attr_max_link_width.attr, NULL,
};

static const struct attribute_group link_group = { .attrs = link_attributes };

static ssize_t vendor_show(struct device *parent, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "0x%04x\n", settings_of(parent)->pci_vendor);
}
static DEVICE_ATTR_RO(vendor);

static ssize_t device_show(struct device *parent, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "0x%04x\n", settings_of(parent)->device_id);
}
static DEVICE_ATTR_RO(device);

static struct attribute *id_attributes[] = { &dev_attr_vendor.attr, &dev_attr_device.attr, NULL };

static const struct attribute_group id_group = { .attrs = id_attributes };

static ssize_t sfnum_show(struct device *parent, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "%u\n", settings_of(parent)->sfnum);
}
static DEVICE_ATTR_RO(sfnum);

static void release(struct device *parent)
{
	kfree(parent);
}

/* With no bus and no class it raises no uevent, so the benchmarks' udevd has no more to do. */
static struct device *make_device(struct device *above, const char *name)
{
	struct device *parent = kzalloc(sizeof(*parent), GFP_KERNEL);
	int error;

	if (!parent)
		return ERR_PTR(-ENOMEM);
	device_initialize(parent);
	device_set_pm_not_required(parent);
	parent->parent = above;
	parent->release = release;
	error = dev_set_name(parent, "%s", name) ?: device_add(parent);
	if (error) {
		put_device(parent);
		return ERR_PTR(error);
	}
	return parent;
}

static struct lab_node *find_attached(const char *name)
{
	struct lab_node *node = node_find(name);

	return node && node->parent ? node : NULL;
}

static struct device *make_subfunction(struct lab_node *card)
{
	static unsigned int next_number = FIRST_SUBFUNCTION;
	struct lab_node *physical = find_attached(card->settings.subfunction_of);
	char name[NAME_SIZE];

	if (!physical)
		return ERR_PTR(-ENODEV);
	card->settings.device_id = physical->settings.device_id;
	snprintf(name, sizeof(name), "mlx5_core.sf.%u", next_number++);
	return make_device(physical->parent, name);
}

static struct device *make_pci_function(struct lab_node *card)
{
	struct lab_node *bridge = find_attached(card->settings.behind);

	if (!card->settings.behind[0])
		return make_device(root, card->settings.pci);
	if (!bridge)
		return ERR_PTR(-ENODEV);
	if (!card->settings.physfn[0])
		bridge->behind = card;
	return make_device(bridge->parent, card->settings.pci);
}

/* QEMU's device, if it has one at the card's address. */
static struct device *take_pci_function(struct lab_node *card)
{
	unsigned int domain, bus, slot, function;
	struct pci_dev *pci;

	if (sscanf(card->settings.pci, "%x:%x:%x.%x", &domain, &bus, &slot, &function) != 4)
		return ERR_PTR(-EINVAL);
	pci = pci_get_domain_bus_and_slot(domain, bus, PCI_DEVFN(slot, function));
	if (!pci)
		return make_pci_function(card);
	if (pci->driver || pci_get_drvdata(pci)) {
		pci_dev_put(pci);
		return ERR_PTR(-EBUSY);
	}
	return &pci->dev;
}

static int link_physical_function(struct lab_node *card)
{
	struct lab_node *physical;

	if (!card->settings.physfn[0])
		return 0;
	physical = find_attached(card->settings.physfn);
	if (!physical)
		return -ENODEV;
	return sysfs_create_link(&card->parent->kobj, &physical->parent->kobj, "physfn");
}

/* Readers look only at the last part of the link, so an empty directory of that name will do. */
static int link_driver(struct lab_node *card)
{
	if (!card->settings.driver[0])
		return 0;
	card->driver_directory = kobject_create_and_add(card->settings.driver, &card->parent->kobj);
	if (!card->driver_directory)
		return -ENOMEM;
	return sysfs_create_link(&card->parent->kobj, card->driver_directory, "driver");
}

static struct device *take_parent(struct lab_node *card)
{
	if (card->settings.subfunction_of[0])
		return make_subfunction(card);
	return card->settings.pci[0] ? take_pci_function(card) : make_device(root, card->name);
}

static int add_function_files(struct lab_node *card)
{
	struct kobject *directory = &card->parent->kobj;
	bool needs_ids = card->settings.pci[0] && !dev_is_pci(card->parent);

	return (needs_ids ? sysfs_create_group(directory, &id_group) : 0) ?:
	       sysfs_create_group(directory, &link_group) ?: vpd_create(card) ?: link_physical_function(card);
}

/* parent_destroy() clears up after a failure too. */
int parent_create(struct lab_node *card)
{
	struct device *parent = take_parent(card);

	if (IS_ERR(parent))
		return PTR_ERR(parent);
	card->parent = parent;
	dev_set_drvdata(parent, card);
	if (card->settings.subfunction_of[0])
		return device_create_file(parent, &dev_attr_sfnum) ?: link_driver(card);
	return add_function_files(card) ?: link_driver(card);
}

void parent_destroy(struct lab_node *card)
{
	struct device *parent = card->parent;

	if (!parent)
		return;
	sysfs_remove_link(&parent->kobj, "driver");
	sysfs_remove_link(&parent->kobj, "physfn");
	sysfs_remove_group(&parent->kobj, &link_group);
	vpd_destroy(card);
	kobject_put(card->driver_directory);
	card->driver_directory = NULL;
	if (dev_is_pci(parent))
		dev_set_drvdata(parent, NULL);
	else
		device_del(parent);
	put_device(parent);
	card->parent = NULL;
}

int parents_init(void)
{
	root = root_device_register("iblab");
	return PTR_ERR_OR_ZERO(root);
}

void parents_exit(void)
{
	root_device_unregister(root);
}
