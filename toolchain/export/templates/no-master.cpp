// This core has no master.
auto look_at_master()
{
    return [] {};
}
