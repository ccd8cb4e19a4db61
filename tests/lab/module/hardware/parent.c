// SPDX-License-Identifier: GPL-2.0
/*
 * The device that a card sits on, which sysfs shows as its "device": one of QEMU's PCI devices, or else
 * /sys/devices/iblab/CARD. Either gets the files that the kernel gives a PCI Express function.
 */
#include <linux/pci.h>

#include "hardware.h"

static struct device *root;

static const struct node_settings *settings_of(struct device *parent)
{
	return &((struct lab_node *)dev_get_drvdata(parent))->settings;
}

static ssize_t show_speed(char *buffer, enum pcie_speed speed)
{
	static const char *const rates[] = { "2.5", "5.0", "8.0", "16.0", "32.0", "64.0" };

	return sysfs_emit(buffer, "%s GT/s PCIe\n", rates[speed]);
}

static ssize_t current_link_speed_show(struct device *parent, struct device_attribute *attr, char *buffer)
{
	return show_speed(buffer, settings_of(parent)->pcie_speed);
}
static DEVICE_ATTR_RO(current_link_speed);

static ssize_t max_link_speed_show(struct device *parent, struct device_attribute *attr, char *buffer)
{
	return show_speed(buffer, settings_of(parent)->pcie_speed_max);
}
static DEVICE_ATTR_RO(max_link_speed);

static ssize_t current_link_width_show(struct device *parent, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "%u\n", settings_of(parent)->pcie_width);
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

static struct device *take_pci_device(const char *address)
{
	unsigned int domain, bus, slot, function;
	struct pci_dev *pci;

	if (sscanf(address, "%x:%x:%x.%x", &domain, &bus, &slot, &function) != 4)
		return ERR_PTR(-EINVAL);
	pci = pci_get_domain_bus_and_slot(domain, bus, PCI_DEVFN(slot, function));
	if (!pci)
		return ERR_PTR(-ENODEV);
	if (pci->driver || pci_get_drvdata(pci)) {
		pci_dev_put(pci);
		return ERR_PTR(-EBUSY);
	}
	return &pci->dev;
}

static void release(struct device *parent)
{
	kfree(parent);
}

/* With no bus and no class it raises no uevent, so the benchmarks' udevd has no more to do. */
static struct device *make_device(const char *name)
{
	struct device *parent = kzalloc(sizeof(*parent), GFP_KERNEL);
	int error;

	if (!parent)
		return ERR_PTR(-ENOMEM);
	device_initialize(parent);
	device_set_pm_not_required(parent);
	parent->parent = root;
	parent->release = release;
	error = dev_set_name(parent, "%s", name) ?: device_add(parent);
	if (error) {
		put_device(parent);
		return ERR_PTR(error);
	}
	return parent;
}

static int link_physical_function(struct lab_node *card)
{
	struct lab_node *physical;

	if (!card->settings.physfn[0])
		return 0;
	physical = node_find(card->settings.physfn);
	if (!physical || !physical->parent)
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

/* parent_destroy() clears up after a failure too. */
int parent_create(struct lab_node *card)
{
	struct device *parent = card->settings.pci[0] ? take_pci_device(card->settings.pci) : make_device(card->name);

	if (IS_ERR(parent))
		return PTR_ERR(parent);
	card->parent = parent;
	dev_set_drvdata(parent, card);
	return sysfs_create_group(&parent->kobj, &link_group) ?: link_physical_function(card) ?: link_driver(card);
}

void parent_destroy(struct lab_node *card)
{
	struct device *parent = card->parent;

	if (!parent)
		return;
	sysfs_remove_link(&parent->kobj, "driver");
	sysfs_remove_link(&parent->kobj, "physfn");
	sysfs_remove_group(&parent->kobj, &link_group);
	kobject_put(card->driver_directory);
	card->driver_directory = NULL;
	dev_set_drvdata(parent, NULL);
	if (!dev_is_pci(parent))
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
