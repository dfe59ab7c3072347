extends SceneTree
## Runs each test of cases.gd in a level of its own.

const Cases := preload("res://tests/cases.gd")


func _initialize() -> void:
	var failures := 0
	await physics_frame
	for method: Dictionary in (Cases as Script).get_script_method_list():
		if not method.name.begins_with("test_"):
			continue
		var level := Cases.new()
		root.add_child(level)
		await level.call(method.name)
		print("ok " if level.faults.is_empty() else "FAILED ", method.name, " ", " ".join(level.faults))
		failures += level.faults.size()
		level.free()
	quit(mini(failures, 1))
